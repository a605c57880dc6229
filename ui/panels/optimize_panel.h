// The Optimize dock: a preset, the passes with their savings, the totals, Preview and Apply.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

class QComboBox;
class QLabel;
class QPushButton;
class QToolButton;
class QTreeView;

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
  /// Lists the ticked passes, or all. One that was just unticked stays unless `afresh`.
  void list_passes(bool afresh);

  Optimizer& optimizer_;
  QComboBox* presets_;
  QToolButton* all_passes_ = nullptr;
  QTreeView* passes_ = nullptr;
  TotalsTable* totals_;
  QLabel* problem_;
  QPushButton* release_;
  QPushButton* preview_;
};

}  // namespace tare::ui
