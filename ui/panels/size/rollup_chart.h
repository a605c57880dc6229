// One roll-up of the ledger as horizontal bars, each over a thin one for its size after all fixes.
#pragma once

#include "core/report/size_charts.h"
#include "ui/panels/size/size_chart.h"

namespace tare::ui {

class RollupChart : public SizeChart {
  Q_OBJECT

 public:
  RollupChart();

  void set_bars(std::vector<SizeBar> bars);
  const std::vector<SizeBar>& bars() const { return bars_; }
  QPoint point_of(size_t item) const override;

 protected:
  size_t item_count() const override { return bars_.size(); }
  std::optional<size_t> item_at(double x, double y) const override;
  QString describe_item(size_t item) const override;
  void fill() override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  bool is_compared() const { return !bars_.empty() && bars_.front().bytes_after; }
  void add_kind_bars();
  void add_after_bars();
  void add_labels();

  std::vector<SizeBar> bars_;
};

}  // namespace tare::ui
