// Where the recipe's target is chosen. It lists what that target will not take of the open model,
// and marks those nodes on the graph. Nothing is checked until the page has been shown.
#pragma once

#include <QWidget>

#include "core/commands/check.h"
#include "ui/document/optimizer.h"

class QCheckBox;
class QComboBox;
class QLabel;

namespace tare::ui {

class StateStack;
class TargetFindingsModel;

class TargetPage : public QWidget {
  Q_OBJECT

 public:
  TargetPage(Document& document, Optimizer& optimizer);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QLayout* make_choice_row();
  QWidget* make_content();
  void choose(const std::string& name);
  void follow_recipe();
  void restart();
  void start_check(bool finds_cures);
  void show_result();
  void publish_marks();

  Document& document_;
  Optimizer& optimizer_;
  Job job_;
  /// That of the recipe, as last seen.
  const Target* target_ = nullptr;
  std::shared_ptr<const commands::CheckResult> result_;
  bool is_wanted_ = false;

  TargetFindingsModel* model_;
  QComboBox* targets_;
  QCheckBox* marks_;
  QLabel* problem_;
  QLabel* headline_;
  QLabel* detail_;
  StateStack* states_;
};

}  // namespace tare::ui
