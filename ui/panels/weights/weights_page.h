// The Weights tab: every tensor in a table, to sort, filter, copy and export.
#pragma once

#include <QWidget>

#include "ui/common/notice_bar.h"
#include "ui/document/size_analysis.h"

namespace tare::ui {

class RowView;
class StateStack;
class WeightsModel;

class WeightsPage : public QWidget {
  Q_OBJECT

 public:
  WeightsPage(Document& document, SizeAnalysis& analysis);

  /// Enabled while the table shows.
  QAction* export_action() const { return export_; }

 signals:
  void noticed(const tare::ui::Notice& notice);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget* make_content();
  void set_up_view();
  void refresh();
  void show_listing();
  void follow_selection();
  void reveal_current();
  /// Indices into the listing's rows, in the order shown.
  std::vector<uint32_t> selected_rows() const;
  void copy_rows() const;
  void copy_names() const;
  void ask_and_export();
  void export_to(const std::filesystem::path& path);

  Document& document_;
  SizeAnalysis& analysis_;
  Job export_job_;
  QAction* export_;
  WeightsModel* model_;
  RowView* view_;
  QLabel* headline_;
  StateStack* states_;
};

}  // namespace tare::ui
