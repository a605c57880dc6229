#include "ui/panels/inspector/weight_charts.h"

#include <QToolTip>
#include <cmath>

#include <qcustomplot.h>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

/// QCustomPlot ignores an axis range beyond about 1e250.
constexpr double largest_plotted = 1e200;

double plottable(double number) {
  return std::clamp(number, -largest_plotted, largest_plotted);
}

void style_axis(QCPAxis* axis) {
  QFont font = QApplication::font();
  font.setPointSizeF(font.pointSizeF() * 0.88);
  axis->setTickLabelFont(font);
  axis->setTickLabelColor(theme().muted);
  axis->setBasePen(theme().border);
  axis->setTickPen(theme().border);
  axis->setSubTicks(false);
  axis->setTickLength(0, 3);
  axis->setTickLabelPadding(3);
  axis->setNumberFormat("g");
  axis->ticker()->setTickCount(4);
  axis->grid()->setVisible(false);
}

/// Leaves out the outermost values, which would otherwise wash out all the rest.
QCPRange colour_range(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {0, 1};
  std::ranges::sort(values);
  size_t outliers = values.size() / 200;
  if (values[outliers] == values[values.size() - 1 - outliers]) outliers = 0;
  const double low = plottable(values[outliers]);
  const double high = plottable(values[values.size() - 1 - outliers]);
  if (low < 0 && high > 0) return {-std::max(-low, high), std::max(-low, high)};
  return low == high ? QCPRange(std::min(low, 0.0), low == 0 ? 1 : std::max(high, 0.0))
                     : QCPRange(low, high);
}

/// Blue is negative and orange positive, which also those who confuse red and green tell apart.
QCPColorGradient gradient_for(const QCPRange& range) {
  const QColor negative = theme().dark ? 0x6ba4ff : 0x1c54b8;
  const QColor positive = theme().dark ? 0xffa24d : 0xc2540a;
  const QColor neutral = theme().canvas;
  QCPColorGradient gradient;
  gradient.setColorStopAt(0, range.lower < 0 ? negative : neutral);
  if (range.lower < 0 && range.upper > 0) gradient.setColorStopAt(0.5, neutral);
  gradient.setColorStopAt(1, range.upper > 0 ? positive : neutral);
  gradient.setNanHandling(QCPColorGradient::nhNanColor);
  gradient.setNanColor(theme().text);
  return gradient;
}

/// The first and last centres of `cells` cells that cover the indices below `count`.
QCPRange cell_centres(uint64_t count, size_t cells) {
  const double half_cell = static_cast<double>(count) / static_cast<double>(cells) / 2;
  return {half_cell - 0.5, static_cast<double>(count) - half_cell - 0.5};
}

/// Ticks at whole numbers only.
void show_indices(QCPAxis* axis, uint64_t count) {
  auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
  ticker->setTickStep(1);
  ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
  axis->setTicker(ticker);
  axis->setRange(-0.5, static_cast<double>(count) - 0.5);
}

}  // namespace

QString number_text(double number) {
  const bool is_whole = std::abs(number) < 1e15 && number == std::trunc(number);
  return is_whole ? QString::number(number, 'f', 0) : QString::number(number, 'g', 5);
}

Chart::Chart(const QString& name) : plot_(new QCustomPlot) {
  setAccessibleName(name);
  plot_->setMinimumSize(50, 70);
  plot_->setFocusPolicy(Qt::NoFocus);
  plot_->setLocale(QLocale::c());
  plot_->axisRect()->setMinimumMargins({12, 6, 12, 4});
  make_column(this)->addWidget(plot_);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &Chart::redraw);
}

bool Chart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(),
                     tooltip_at(plot_->xAxis->pixelToCoord(help->pos().x()),
                                plot_->yAxis->pixelToCoord(help->pos().y())),
                     this);
  return true;
}

void Chart::redraw() {
  fill();
  plot_->setBufferDevicePixelRatio(devicePixelRatioF());
  plot_->setBackground(theme().surface);
  style_axis(plot_->xAxis);
  style_axis(plot_->yAxis);
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

HistogramChart::HistogramChart()
    : Chart(tr("Histogram")), bars_(new QCPBars(plot_->xAxis, plot_->yAxis)) {
  plot_->yAxis->setVisible(false);
}

void HistogramChart::show_statistics(Statistics statistics, std::optional<double> threshold) {
  threshold_ = threshold;
  statistics_ = std::move(statistics);
  redraw();
}

void HistogramChart::set_logarithmic(bool logarithmic) {
  logarithmic_ = logarithmic;
  redraw();
}

double HistogramChart::bin_width() const {
  if (statistics_.levels_per_bin > 0) return statistics_.levels_per_bin;
  const double range = plottable(statistics_.max) - plottable(statistics_.min);
  if (range == 0) return std::max(1.0, std::abs(plottable(statistics_.min)) / 8);
  return range / static_cast<double>(statistics_.histogram.size());
}

double HistogramChart::first_edge() const {
  if (statistics_.levels_per_bin > 0) return statistics_.min - 0.5;
  return plottable(statistics_.min) - (statistics_.min == statistics_.max ? bin_width() / 2 : 0);
}

void HistogramChart::fill() {
  QVector<double> centres;
  QVector<double> heights;
  for (const uint64_t count : statistics_.histogram) {
    centres << first_edge() + (static_cast<double>(centres.size()) + 0.5) * bin_width();
    heights << (logarithmic_ ? std::log1p(count) : static_cast<double>(count));
  }
  bars_->setData(centres, heights, true);
  plot_->clearItems();
  if (centres.isEmpty()) return;
  // Gaps of less than a pixel would show as stripes.
  const bool has_gaps = centres.size() <= 64;
  bars_->setWidth(bin_width() * (has_gaps ? 0.85 : 1));
  bars_->setAntialiasedFill(has_gaps);
  bars_->setBrush(theme().accent);
  bars_->setPen(Qt::NoPen);
  plot_->xAxis->setRange(centres.front() - bin_width(), centres.back() + bin_width());
  const double top = std::ranges::max(heights) * (threshold_ ? 1.15 : 1);
  plot_->yAxis->setRange(0, top);
  if (threshold_) draw_threshold(plottable(*threshold_), top);
}

void HistogramChart::draw_threshold(double threshold, double top) {
  QColor veil = theme().surface;
  veil.setAlpha(170);
  auto* band = new QCPItemRect(plot_);
  band->topLeft->setCoords(-threshold, top);
  band->bottomRight->setCoords(threshold, 0);
  band->setPen(Qt::NoPen);
  band->setBrush(veil);
  for (const double edge : {-threshold, threshold}) {
    auto* line = new QCPItemLine(plot_);
    line->start->setCoords(edge, 0);
    line->end->setCoords(edge, top);
    line->setPen({theme().warning, 1.5, Qt::DashLine});
  }
  auto* label = new QCPItemText(plot_);
  label->position->setCoords(threshold, top);
  label->setPositionAlignment(Qt::AlignTop |
                              (threshold > statistics_.max / 2 ? Qt::AlignRight : Qt::AlignLeft));
  label->setPadding({5, 0, 5, 0});
  label->setFont(font());
  label->setColor(theme().warning);
  label->setText(u'±' + QString::number(threshold, 'g', 3));
}

QString HistogramChart::tooltip_at(double x, double /*y*/) const {
  const double bin = std::floor((x - first_edge()) / bin_width());
  if (!(bin >= 0 && bin < static_cast<double>(statistics_.histogram.size()))) return {};
  QString count = counted_text(statistics_.histogram[static_cast<size_t>(bin)], tr("%1 value"),
                               tr("%1 values"));
  if (statistics_.min == statistics_.max) return count;
  if (statistics_.levels_per_bin > 0) {
    const double first = statistics_.min + bin * bin_width();
    const double last = std::min(statistics_.max, first + bin_width() - 1);
    return first == last ? tr("%1 of %2").arg(count, number_text(first))
                         : tr("%1 from %2 to %3").arg(count, number_text(first), number_text(last));
  }
  const double from = first_edge() + bin * bin_width();
  return tr("%1 from %2 to %3").arg(count, number_text(from), number_text(from + bin_width()));
}

HeatMapChart::HeatMapChart()
    : Chart(tr("Heat map")),
      cells_(new QCPColorMap(plot_->xAxis, plot_->yAxis)),
      scale_(new QCPColorScale(plot_)) {
  plot_->plotLayout()->addElement(0, 1, scale_);
  plot_->plotLayout()->setColumnSpacing(0);
  plot_->axisRect()->setMinimumMargins({12, 8, 6, 4});
  plot_->yAxis->setRangeReversed(true);
  auto* margins = new QCPMarginGroup(plot_);
  plot_->axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
  scale_->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
  scale_->setBarWidth(8);
  cells_->setColorScale(scale_);
  cells_->setInterpolate(false);
}

void HeatMapChart::show_map(HeatMap map) {
  map_ = std::move(map);
  redraw();
}

void HeatMapChart::fill() {
  QCPColorMapData& grid = *cells_->data();
  grid.clear();
  if (map_.values.empty()) return;
  // A single row or column would be drawn with no thickness, so it is drawn twice.
  const size_t columns = std::max<size_t>(map_.columns, 2);
  const size_t rows = std::max<size_t>(map_.rows, 2);
  const QCPRange range = colour_range(map_.values);
  grid.setSize(static_cast<int>(columns), static_cast<int>(rows));
  grid.setRange(cell_centres(map_.source_columns, columns), cell_centres(map_.source_rows, rows));
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      const double value = map_.values[row % map_.rows * map_.columns + column % map_.columns];
      grid.setCell(static_cast<int>(column), static_cast<int>(row),
                   std::clamp(value, range.lower, range.upper));
    }
  }
  cells_->setGradient(gradient_for(range));
  cells_->setDataRange(range);
  show_indices(plot_->xAxis, map_.source_columns);
  show_indices(plot_->yAxis, map_.source_rows);
  // The frame of the colour bar is made of axes too.
  for (QCPAxis* side : scale_->axis()->axisRect()->axes()) style_axis(side);
}

QString HeatMapChart::tooltip_at(double x, double y) const {
  const double across = (x + 0.5) / static_cast<double>(map_.source_columns);
  const double down = (y + 0.5) / static_cast<double>(map_.source_rows);
  if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) return {};
  const auto column = static_cast<size_t>(across * static_cast<double>(map_.columns));
  const auto row = static_cast<size_t>(down * static_cast<double>(map_.rows));
  return tr("Row %1, column %2: %3")
      .arg(row * map_.source_rows / map_.rows)
      .arg(column * map_.source_columns / map_.columns)
      .arg(number_text(map_.values[row * map_.columns + column]));
}

}  // namespace tare::ui
