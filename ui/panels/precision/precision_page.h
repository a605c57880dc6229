// The Precision tab: what the chosen lossy passes do to each weight, and whether the outputs hold.
#pragma once

#include <QWidget>

#include "ui/document/goal_figures.h"
#include "ui/document/verify_session.h"

class QComboBox;
class QLabel;
class QPushButton;
class QStackedLayout;
class QStackedWidget;

namespace tare::ui {

class BudgetPane;
class LossesView;
class SizeField;
class StateStack;

class PrecisionPage : public QWidget {
  Q_OBJECT

 public:
  PrecisionPage(Document& document, Optimizer& optimizer, VerifySession& verifier,
                GoalFigures& figures);

 signals:
  /// The user asked for the preview of a lossy recipe.
  void raise_requested();
  /// The user gave a size, or picked one on the curve.
  void budget_chosen();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* make_introduction(Document& document);
  QWidget* make_content();
  void follow_optimizer();
  void list_passes();
  const Pass* shown_pass() const;
  void show_pass();
  void show_report(const Preview& preview, const PassReport& report);
  void show_budget(const Preview& preview);
  void show_verdict();

  Optimizer& optimizer_;
  VerifySession& verifier_;
  GoalFigures& figures_;
  std::vector<const Pass*> lossy_passes_;
  bool was_previewed_ = false;
  QComboBox* passes_;
  QLabel* headline_;
  QPushButton* verify_;
  QLabel* verdict_;
  QLabel* notes_;
  LossesView* losses_;
  SizeField* size_;
  BudgetPane* budget_;
  QStackedWidget* views_;
  StateStack* states_;
  QStackedLayout* stack_;
};

}  // namespace tare::ui
