// The histogram of one weight, with the threshold under which sparsify makes its values zero.
#pragma once

#include "ui/document/preview.h"
#include "ui/panels/inspector/weight_panes.h"

namespace tare::ui {

class ThresholdPane : public WeightPane {
  Q_OBJECT

 public:
  explicit ThresholdPane(Jobs& jobs);

  /// `row` may be null, and is otherwise one of sparsify's under this recipe.
  void show_row(const LossRow* row);

 protected:
  void read(const TensorPtr& tensor) override;

 private:
  QLabel* caption_;
  HistogramChart* chart_;
  std::optional<double> threshold_;
};

}  // namespace tare::ui
