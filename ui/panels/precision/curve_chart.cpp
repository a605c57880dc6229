#include "ui/panels/precision/curve_chart.h"

#include <cmath>

#include <qcustomplot.h>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/node_figures.h"

namespace tare::ui {

CurveChart::CurveChart() : SizeChart(tr("Chart of the least error at each size")) {
  setObjectName("curve_chart");
  plot_->yAxis->setScaleType(QCPAxis::stLogarithmic);
  plot_->yAxis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
  plot_->axisRect()->setMinimumMargins({12, 10, 28, 4});
  plot_->setCursor(Qt::SizeHorCursor);
}

void CurveChart::set_curve(std::vector<CurvePoint> curve, CurvePoint result) {
  result_ = result;
  // The curve must not move under the pointer.
  if (!is_dragging_) {
    curve_ = std::move(curve);
    const double top = curve_.empty() || curve_[0].error <= 0 ? 1 : curve_[0].error;
    floor_ = std::pow(10, std::ceil(std::log10(top)) - 4);
    // The long tail of errors that nobody could notice would leave no room for the rest.
    const auto is_tail = [&](const CurvePoint& point) {
      return point.error < floor_ && point.bytes >= result.bytes;
    };
    if (const auto tail = std::ranges::find_if(curve_, is_tail); tail != curve_.end())
      curve_.erase(tail + 1, curve_.end());
    current_ = item_at(static_cast<double>(result.bytes), 0);
  }
  redraw();
}

QPoint CurveChart::point_of(size_t item) const {
  return {qRound(plot_->xAxis->coordToPixel(static_cast<double>(curve_[item].bytes))),
          qRound(plot_->yAxis->coordToPixel(std::max(floor_, curve_[item].error)))};
}

std::optional<size_t> CurveChart::item_at(double x, double /*y*/) const {
  if (curve_.empty()) return std::nullopt;
  const auto distance = [x](const CurvePoint& point) {
    return std::abs(static_cast<double>(point.bytes) - x);
  };
  return std::ranges::min_element(curve_, {}, distance) - curve_.begin();
}

QString CurveChart::describe_item(size_t item) const {
  return tr("%1, with an error of about %2")
      .arg(size_text(curve_[item].bytes), error_text(curve_[item].error));
}

bool CurveChart::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::MouseButtonPress) is_dragging_ = true;
  if (event->type() == QEvent::MouseButtonRelease) is_dragging_ = false;
  if (event->type() != QEvent::MouseMove || !is_dragging_)
    return SizeChart::eventFilter(watched, event);
  const double x = plot_->xAxis->pixelToCoord(static_cast<QMouseEvent*>(event)->position().x());
  if (const std::optional<size_t> item = item_at(x, 0); item && item != current_) pick(*item);
  return true;
}

void CurveChart::fill() {
  plot_->clearPlottables();
  if (curve_.empty()) return;
  const auto least = static_cast<double>(curve_.front().bytes);
  const auto most = static_cast<double>(curve_.back().bytes);
  const double margin = std::max(1.0, (most - least) / 40);
  show_sizes(plot_->xAxis, curve_.back().bytes);
  plot_->xAxis->setRange(least - margin, most + margin);
  plot_->yAxis->setRange(floor_ * 0.8, floor_ * 1.2e4);
  QCPGraph* line = plot_->addGraph();
  line->setPen({theme().accent, 2});
  for (const CurvePoint& point : curve_)
    line->addData(static_cast<double>(point.bytes), std::max(floor_, point.error));
  const CurvePoint& marked = is_dragging_ && current_ ? curve_[*current_] : result_;
  QCPGraph* handle = plot_->addGraph();
  handle->setScatterStyle({QCPScatterStyle::ssCircle, QPen(theme().text, 2), theme().surface, 13});
  handle->addData(static_cast<double>(marked.bytes), std::max(floor_, marked.error));
}

}  // namespace tare::ui
