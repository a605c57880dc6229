// The inspector's tabs for a weight's contents. Each reads in the background, once it is shown.
#pragma once

#include <QWidget>

#include "core/tensor/statistics.h"
#include "ui/jobs/jobs.h"

class QLabel;
class QLineEdit;

namespace tare::ui {

class HeatMapChart;
class StateStack;
class StatisticsView;
class ValueGrid;

class WeightPane : public QWidget {
  Q_OBJECT

 public:
  /// Null stops any reading.
  void set_tensor(TensorPtr tensor);

 protected:
  explicit WeightPane(Jobs& jobs);

  void showEvent(QShowEvent* event) override;
  /// Ends with StateStack::show_content() or report().
  virtual void read(const TensorPtr& tensor) = 0;
  void report(const JobFailure& failure);

  Job job_;
  QWidget* content_;
  StateStack* states_;

 private:
  void start_reading();

  TensorPtr tensor_;
  bool is_stale_ = false;
};

class StatisticsPane : public WeightPane {
  Q_OBJECT

 public:
  explicit StatisticsPane(Jobs& jobs);

 protected:
  void read(const TensorPtr& tensor) override;

 private:
  StatisticsView* view_;
};

class HeatMapPane : public WeightPane {
  Q_OBJECT

 public:
  explicit HeatMapPane(Jobs& jobs);

 protected:
  void read(const TensorPtr& tensor) override;

 private:
  QLabel* caption_;
  HeatMapChart* chart_;
};

class ValuesPane : public WeightPane {
  Q_OBJECT

 public:
  explicit ValuesPane(Jobs& jobs);

 protected:
  void read(const TensorPtr& tensor) override;

 private:
  ValueGrid* grid_;
  QLineEdit* index_;
};

}  // namespace tare::ui
