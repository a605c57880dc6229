// The least error that each size allows. A click, a drag or the arrow keys pick a size.
#pragma once

#include "core/pipeline/budget.h"
#include "ui/panels/size/size_chart.h"

namespace tare::ui {

class CurveChart : public SizeChart {
  Q_OBJECT

 public:
  CurveChart();

  /// `result` is the preview's own size and error.
  void set_curve(std::vector<CurvePoint> curve, CurvePoint result);
  uint64_t bytes_at(size_t item) const { return curve_[item].bytes; }
  size_t item_count() const override { return curve_.size(); }
  QPoint point_of(size_t item) const override;

 protected:
  std::optional<size_t> item_at(double x, double y) const override;
  QString describe_item(size_t item) const override;
  void fill() override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  std::vector<CurvePoint> curve_;
  CurvePoint result_;
  /// Smaller errors are drawn here.
  double floor_ = 1;
  bool is_dragging_ = false;
};

}  // namespace tare::ui
