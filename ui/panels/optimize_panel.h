// The Optimize dock: a preset, the passes with their savings, the totals, Preview and Apply.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace tare::ui {

class Costs;
class TotalsTable;

class OptimizePanel : public QWidget {
  Q_OBJECT

 public:
  OptimizePanel(Optimizer& optimizer, Costs& costs, QAction* preview, QAction* apply);

 private:
  QLayout* make_preset_row();
  QLayout* make_footer(QAction* apply);
  void follow_optimizer();
  void show_preset();

  Optimizer& optimizer_;
  QComboBox* presets_;
  TotalsTable* totals_;
  QLabel* problem_;
  QPushButton* release_;
  QPushButton* preview_;
};

}  // namespace tare::ui
