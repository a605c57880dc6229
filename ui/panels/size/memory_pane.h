// File size against run-time memory, now and after all fixes, beside the chart of live memory.
#pragma once

#include <QWidget>

#include "ui/document/costs.h"
#include "ui/panels/change_table.h"

namespace tare::ui {

class MemoryChart;
class StateStack;

class MemoryPane : public QWidget {
  Q_OBJECT

 public:
  MemoryPane(Document& document, SizeAnalysis& analysis, Costs& costs);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* make_figures();
  void refresh();
  void show_notes();
  void follow_selection();

  Document& document_;
  SizeAnalysis& analysis_;
  Costs& costs_;
  ChangeTable* table_;
  ChangeTable::Line file_;
  ChangeTable::Line memory_;
  ChangeTable::Line weights_;
  ChangeTable::Line activations_;
  QLabel* heading_;
  QLabel* notes_;
  QLabel* caption_;
  MemoryChart* chart_;
  StateStack* states_;
};

}  // namespace tare::ui
