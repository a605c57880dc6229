// The inspector's tab for what a computed value holds. It runs the model, and so only once it
// shows.
#pragma once

#include <QWidget>

#include "ui/document/run_inputs.h"

class QLabel;

namespace tare::commands {
struct ValuesResult;
}

namespace tare::ui {

class StateStack;
class StatisticsView;

class RangePane : public QWidget {
  Q_OBJECT

 public:
  RangePane(Jobs& jobs, RunInputs& inputs);

  /// An empty id stops any run.
  void set_value(const Snapshot& model, ValueId value);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void restart();
  void start();
  void show_result(const commands::ValuesResult& result);

  RunInputs& inputs_;
  Job job_;
  QLabel* caption_;
  StatisticsView* view_;
  StateStack* states_;
  Snapshot model_;
  ValueId value_;
  bool is_stale_ = false;
};

}  // namespace tare::ui
