// The live activations along the running order. Its items are the steps of the estimate.
#pragma once

#include "ui/document/costs.h"
#include "ui/panels/size/size_chart.h"

namespace tare::ui {

class MemoryChart : public SizeChart {
  Q_OBJECT

 public:
  MemoryChart();

  /// `now` is of `model`. `fixed` is drawn dashed, stretched to the same length. Each may be null.
  void set_estimates(const Snapshot& model, const EstimatePtr& now, const EstimatePtr& fixed);
  void mark(NodeId node);
  NodeId node_at(size_t item) const { return now_->steps[item].node; }
  QPoint point_of(size_t item) const override;

 protected:
  size_t item_count() const override { return now_ ? now_->steps.size() : 0; }
  std::optional<size_t> item_at(double x, double y) const override;
  QString describe_item(size_t item) const override;
  void fill() override;

 private:
  /// Returns its highest point.
  uint64_t add_curve(const CostEstimate& estimate, const QPen& pen, const QBrush& brush);
  void add_cursor(size_t item);

  Snapshot model_;
  EstimatePtr now_;
  EstimatePtr fixed_;
};

}  // namespace tare::ui
