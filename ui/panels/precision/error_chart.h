// Each weight of a lossy pass as a point: what it saves across, and its error upwards.
#pragma once

#include "ui/document/preview.h"
#include "ui/panels/size/size_chart.h"

namespace tare::ui {

class ErrorChart : public SizeChart {
  Q_OBJECT

 public:
  ErrorChart();

  /// `rows` are of `preview`. Those without figures are left out.
  void set_rows(PreviewPtr preview, const std::vector<const LossRow*>& rows);
  /// May be null.
  void mark(const LossRow* row);
  const LossRow* row_at(size_t item) const { return rows_[item]; }
  /// If no weight shrinks, their sizes run across instead.
  bool shows_savings() const { return shows_savings_; }
  QPoint point_of(size_t item) const override;

 protected:
  size_t item_count() const override { return rows_.size(); }
  std::optional<size_t> item_at(double x, double y) const override;
  QString describe_item(size_t item) const override;
  void fill() override;

 private:
  double bytes_of(const LossRow& row) const;
  QPointF coordinates_of(size_t item) const;

  PreviewPtr preview_;
  std::vector<const LossRow*> rows_;
  bool shows_savings_ = true;
  /// Where the axis begins, and where weights that save nothing are drawn.
  double least_bytes_ = 1;
};

}  // namespace tare::ui
