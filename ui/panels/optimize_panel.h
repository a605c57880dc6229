// The Optimize dock: a card for each goal, or behind Customize a preset and the passes with their
// savings or options. Under either, the totals, Preview and Apply.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

class QComboBox;
class QLabel;
class QPushButton;
class QStackedLayout;
class QToolButton;

namespace tare::ui {

class Costs;
class GoalCards;
class GoalFigures;
class PassesModel;
class PassOptions;
class RecipeActions;
class RowView;
class TotalsTable;

class OptimizePanel : public QWidget {
  Q_OBJECT

 public:
  OptimizePanel(Document& document, Optimizer& optimizer, GoalFigures& figures, Costs& costs,
                QAction* preview, QAction* apply);

  RecipeActions& recipe_actions() const { return *recipe_actions_; }

  /// Turns from the passes back to the cards.
  void show_cards();
  /// Measuring goes on only while the cards can be seen, which a tab may end without an event.
  void follow_visibility();

 signals:
  void inputs_requested();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QLayout* make_heading();
  QWidget* make_passes_page();
  QLayout* make_preset_row();
  QWidget* make_list();
  QLayout* make_footer();
  void follow_optimizer();
  void show_preset();
  void show_totals();
  void show_notes();
  /// Opens only the group that says most about the recipe: the last with a ticked pass.
  void fold_passes();

  Optimizer& optimizer_;
  GoalFigures& figures_;
  Costs& costs_;
  RecipeActions* recipe_actions_;
  GoalCards* cards_;
  QLabel* heading_;
  QToolButton* customize_;
  QComboBox* presets_;
  QToolButton* show_options_;
  PassesModel* model_;
  RowView* passes_;
  PassOptions* options_;
  QStackedLayout* pages_;
  TotalsTable* totals_;
  QLabel* notes_;
  QLabel* problem_;
  QPushButton* release_;
  QPushButton* preview_;
  QPushButton* apply_;
};

}  // namespace tare::ui
