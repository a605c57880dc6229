#include "ui/panels/size/memory_chart.h"

#include <qcustomplot.h>

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace tare::ui {

MemoryChart::MemoryChart() : SizeChart(tr("Chart of live activations")) {
  setObjectName("memory_chart");
  const auto whole_numbers = QSharedPointer<QCPAxisTickerFixed>::create();
  whole_numbers->setTickStep(1);
  whole_numbers->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
  plot_->xAxis->setTicker(whole_numbers);
}

void MemoryChart::set_estimates(const Snapshot& model, const EstimatePtr& now,
                                const EstimatePtr& fixed) {
  if (now == now_ && fixed == fixed_) return;
  if (model != model_ || !now) current_.reset();
  model_ = model;
  now_ = now;
  fixed_ = fixed;
  redraw();
}

void MemoryChart::mark(NodeId node) {
  if (!now_) return;
  const auto found = std::ranges::find(now_->steps, node, &MemoryStep::node);
  current_.reset();
  if (found != now_->steps.end()) current_ = found - now_->steps.begin();
  redraw();
}

QPoint MemoryChart::point_of(size_t item) const {
  return {qRound(plot_->xAxis->coordToPixel(static_cast<double>(item) + 0.5)),
          plot_->axisRect()->center().y()};
}

/// The highest step near the pointer, since a peak is often narrower than a pixel.
std::optional<size_t> MemoryChart::item_at(double x, double /*y*/) const {
  const auto count = static_cast<double>(item_count());
  if (!(x >= 0 && x < count)) return std::nullopt;
  const double reach = 2 * count / std::max(1, plot_->axisRect()->width());
  const auto first = now_->steps.begin();
  return std::ranges::max_element(first + static_cast<ptrdiff_t>(std::max(0.0, x - reach)),
                                  first + static_cast<ptrdiff_t>(std::min(count, x + reach + 1)),
                                  {}, &MemoryStep::live_bytes) -
         first;
}

QString MemoryChart::describe_item(size_t item) const {
  const MemoryStep& step = now_->steps[item];
  return tr("%1\n%2, step %3 of %4\n%5 live (%6)")
      .arg(display(node_label(*model_, step.node)), display(model_->node(step.node).op_type),
           count_text(item + 1), count_text(item_count()), size_text(step.live_bytes),
           exact_size_text(step.live_bytes));
}

void MemoryChart::fill() {
  plot_->clearPlottables();
  plot_->clearItems();
  uint64_t most = 0;
  if (now_) {
    QColor pale = theme().accent;
    pale.setAlpha(45);
    most = add_curve(*now_, theme().accent, pale);
    if (fixed_) most = std::max(most, add_curve(*fixed_, {theme().good, 1, Qt::DashLine}, {}));
    if (current_) add_cursor(*current_);
  }
  plot_->xAxis->setRange(0, static_cast<double>(std::max<size_t>(item_count(), 1)));
  show_sizes(plot_->yAxis, most);
}

uint64_t MemoryChart::add_curve(const CostEstimate& estimate, const QPen& pen,
                                const QBrush& brush) {
  constexpr size_t most_points = 400;
  const std::vector<size_t> peaks = peak_steps(estimate.steps, most_points);
  QCPGraph* curve = plot_->addGraph();
  curve->setLineStyle(QCPGraph::lsStepRight);
  curve->setPen(pen);
  curve->setBrush(brush);
  uint64_t most = 0;
  for (const size_t step : peaks) {
    const uint64_t bytes = estimate.steps[step].live_bytes;
    if (step == peaks.front()) curve->addData(0, static_cast<double>(bytes));
    const size_t end = step == peaks.back() ? estimate.steps.size() : step + 1;
    curve->addData(
        static_cast<double>(end * item_count()) / static_cast<double>(estimate.steps.size()),
        static_cast<double>(bytes));
    most = std::max(most, bytes);
  }
  return most;
}

void MemoryChart::add_cursor(size_t item) {
  auto* line = new QCPItemStraightLine(plot_);
  line->point1->setCoords(static_cast<double>(item) + 0.5, 0);
  line->point2->setCoords(static_cast<double>(item) + 0.5,
                          static_cast<double>(now_->peak_activation_bytes) + 1);
  line->setPen(theme().text);
}

}  // namespace tare::ui
