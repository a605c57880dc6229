// The Compare tab: the open model against itself as it was opened, or against another file.
#pragma once

#include <QWidget>

#include "ui/document/comparison.h"
#include "ui/document/document.h"

class QLabel;
class QPushButton;
class QSplitter;
class QTabBar;

namespace tare::ui {

class DifferencesModel;
class LayerChangesModel;
class LinkedGraphs;
class RunInputs;
class StateStack;
class VerdictPane;

class ComparePage : public QWidget {
  Q_OBJECT

 public:
  ComparePage(Document& document, RunInputs& inputs);

  void ask_for_model();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QLayout* make_heading();
  QWidget* make_content();
  QWidget* make_lists();
  QLayout* make_tools();
  void follow_model(bool fresh);
  /// An empty path stands for the model as it was opened.
  void compare_with(const std::filesystem::path& path);
  void restart();
  void start();
  void show_comparison(const ComparisonPtr& comparison);
  void verify_or_stop();
  /// The model that the other is held to: the one as it was opened, or else the left.
  size_t original_side() const { return other_path_.empty() ? 1 - own_side() : 0; }
  /// 0 if the open model is on the left.
  size_t own_side() const { return other_path_.empty() != swapped_ ? 1 : 0; }

  Document& document_;
  Job job_;
  Snapshot as_opened_;
  std::filesystem::path other_path_;
  /// Null until that file has been read.
  Snapshot other_;
  bool swapped_ = false;
  /// Nothing is compared while the page is hidden.
  bool stale_ = true;

  QLabel* headline_;
  QPushButton* as_opened_button_;
  QPushButton* verify_button_;
  QSplitter* splitter_;
  QTabBar* list_tabs_;
  VerdictPane* verdict_;
  DifferencesModel* differences_;
  LayerChangesModel* layers_;
  LinkedGraphs* graphs_;
  StateStack* states_;
};

}  // namespace tare::ui
