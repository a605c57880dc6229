// What one run takes, in all, by layer and by node.
#pragma once

#include <QWidget>

#include "ui/document/costs.h"

class QLabel;

namespace tare::ui {

class CostModel;
class GraphPage;
class StateStack;

class CostPane : public QWidget {
  Q_OBJECT

 public:
  CostPane(GraphPage& graph, SizeAnalysis& analysis, Costs& costs);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();

  SizeAnalysis& analysis_;
  Costs& costs_;
  CostModel* model_;
  QLabel* note_;
  StateStack* states_ = nullptr;
};

/// Shows the content if there is an estimate, and otherwise why there is none.
void show_estimate_state(StateStack& states, const Costs& costs);

}  // namespace tare::ui
