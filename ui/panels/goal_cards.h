// One card for each goal, with its size, error and speed. A click makes it the recipe.
#pragma once

#include <QScrollArea>
#include <vector>

#include "ui/document/goal_figures.h"

class QAbstractButton;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tare::ui {

class GoalCards : public QScrollArea {
  Q_OBJECT

 public:
  GoalCards(Document& document, Optimizer& optimizer, GoalFigures& figures);

 signals:
  void inputs_requested();

 private:
  struct Card {
    commands::Goal goal = commands::Goal::identical;
    QAbstractButton* button = nullptr;
    QLabel* size = nullptr;
    QLabel* change = nullptr;
    QLabel* measures = nullptr;
  };

  QWidget* make_card(commands::Goal goal);
  QLayout* make_conditions();
  void choose(commands::Goal goal);
  void follow_budget();
  void show_figures();
  void show_card(const Card& card, bool is_chosen);
  QString inputs_text() const;
  /// What a card says until it has been measured.
  QString waiting_text(commands::Goal goal, bool is_chosen) const;

  Document& document_;
  Optimizer& optimizer_;
  GoalFigures& figures_;
  QLineEdit* megabytes_;
  QLabel* conditions_;
  QPushButton* resume_;
  std::vector<Card> cards_;
  /// The size that `megabytes_` last took from the recipe.
  std::optional<SizeLimit> shown_size_;
};

}  // namespace tare::ui
