// The weights of one lossy pass as a table and a chart, which share the document's selection.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

class QLabel;

namespace tare::ui {

class ErrorChart;
class LossesModel;
class RowView;
class ThresholdPane;

class LossesView : public QWidget {
  Q_OBJECT

 public:
  LossesView(Document& document, Optimizer& optimizer);

  /// Either may be null. The user's place in the table is kept.
  void show_losses(const PreviewPtr& preview, const Pass* pass);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget* make_charts();
  QWidget* make_table();
  bool has_loss(const std::function<bool(const LossRow&)>& matches) const;
  void choose_columns();
  void reveal_current();
  void follow_rows();
  void follow_current();
  void follow_selection();
  const LossRow* current_row() const;
  void make_current(const std::function<bool(const LossRow&)>& matches);

  Document& document_;
  LossesModel* model_;
  RowView* table_;
  ErrorChart* chart_;
  QLabel* caption_;
  ThresholdPane* threshold_;
  QWidget* charts_;
  /// What the current row is about, which outlasts a new order or a new preview.
  std::pair<GraphId, std::string> current_weight_;
  /// The current row is being set by the view, and not by the user.
  bool restoring_ = false;
};

}  // namespace tare::ui
