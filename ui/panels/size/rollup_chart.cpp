#include "ui/panels/size/rollup_chart.h"

#include <qcustomplot.h>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/treemap/kind_paint.h"

namespace tare::ui {
namespace {

/// With fewer, the bars would grow to fill the height.
constexpr size_t least_bar_rows = 7;

QCPBars* add_bar_series(QCustomPlot& plot, const QBrush& brush, double thickness) {
  auto* series = new QCPBars(plot.yAxis, plot.xAxis);
  series->setPen(Qt::NoPen);
  series->setBrush(brush);
  series->setWidth(thickness);
  series->setStackingGap(0);
  return series;
}

}  // namespace

RollupChart::RollupChart() : SizeChart(tr("Chart of bytes")) {
  setObjectName("rollup_chart");
  plot_->yAxis2->setVisible(true);
  plot_->yAxis2->setBasePen(Qt::NoPen);
  plot_->yAxis2->setTickPen(Qt::NoPen);
  plot_->yAxis2->setSubTicks(false);
}

void RollupChart::set_bars(std::vector<SizeBar> bars) {
  bars_ = std::move(bars);
  current_.reset();
  redraw();
}

QPoint RollupChart::point_of(size_t item) const {
  return {plot_->axisRect()->left() + 2,
          qRound(plot_->yAxis->coordToPixel(static_cast<double>(item)))};
}

std::optional<size_t> RollupChart::item_at(double /*x*/, double y) const {
  if (!(y > -0.5 && y < static_cast<double>(bars_.size()) - 0.5)) return std::nullopt;
  return std::lround(y);
}

QString RollupChart::describe_item(size_t item) const {
  uint64_t total = 0;
  for (const SizeBar& each : bars_) total += each.bytes;
  const SizeBar& bar = bars_[item];
  QString text = describe_bytes(display(bar.label), bar.by_kind, total);
  if (!bar.bytes_after) return text;
  return text + '\n' + tr("After all fixes: %1").arg(exact_size_text(*bar.bytes_after));
}

void RollupChart::fill() {
  plot_->clearPlottables();
  uint64_t most = 0;
  for (const SizeBar& bar : bars_) most = std::max({most, bar.bytes, bar.bytes_after.value_or(0)});
  show_sizes(plot_->xAxis, most);
  if (current_) {
    add_bar_series(*plot_, theme().selected, 1)
        ->addData(static_cast<double>(*current_), plot_->xAxis->range().upper);
  }
  add_kind_bars();
  if (is_compared()) add_after_bars();
  add_labels();
}

void RollupChart::add_kind_bars() {
  const double shift = is_compared() ? -0.11 : 0;
  QCPBars* below = nullptr;
  for (size_t index = 0; index < byte_kind_count; ++index) {
    const auto kind = static_cast<ByteKind>(index);
    QCPBars* series = add_bar_series(*plot_, kind_brush(kind), is_compared() ? 0.48 : 0.62);
    for (double row = shift; const SizeBar& bar : bars_) {
      series->addData(row++, static_cast<double>(bar.by_kind[index]));
    }
    if (below) series->moveAbove(below);
    below = series;
  }
}

void RollupChart::add_after_bars() {
  QCPBars* series = add_bar_series(*plot_, theme().good, 0.14);
  for (double row = 0.27; const SizeBar& bar : bars_) {
    series->addData(row++, static_cast<double>(*bar.bytes_after));
  }
}

void RollupChart::add_labels() {
  const auto names = QSharedPointer<QCPAxisTickerText>::create();
  const auto amounts = QSharedPointer<QCPAxisTickerText>::create();
  for (double row = 0; const SizeBar& bar : bars_) {
    names->addTick(row, fontMetrics().elidedText(display(bar.label), Qt::ElideMiddle, width() / 3));
    const bool changes = size_text(bar.bytes_after.value_or(bar.bytes)) != size_text(bar.bytes);
    amounts->addTick(row++,
                     size_text(bar.bytes) + (changes ? " → " + size_text(*bar.bytes_after) : ""));
  }
  plot_->yAxis->setTicker(names);
  plot_->yAxis2->setTicker(amounts);
  plot_->yAxis2->setTickLabelColor(theme().text);
  for (QCPAxis* axis : {plot_->yAxis, plot_->yAxis2}) {
    axis->setRangeReversed(true);
    axis->setRange(-0.5, static_cast<double>(std::max(bars_.size(), least_bar_rows)) - 0.5);
  }
}

void RollupChart::resizeEvent(QResizeEvent*) {
  redraw();
}

}  // namespace tare::ui
