#include "ui/panels/precision/error_chart.h"

#include <cmath>

#include <qcustomplot.h>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/models/losses_model.h"

namespace tare::ui {
namespace {

class ShareTicker : public QCPAxisTicker {
 protected:
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                       int /*precision*/) override {
    return QString::number(100 * tick, 'g', 4) + '%';
  }
};

}  // namespace

ErrorChart::ErrorChart() : SizeChart(tr("Chart of each weight's error against its saving")) {
  setObjectName("error_chart");
  plot_->yAxis->setTicker(QSharedPointer<ShareTicker>::create());
  plot_->axisRect()->setMinimumMargins({12, 10, 28, 4});
}

void ErrorChart::set_rows(PreviewPtr preview, const std::vector<const LossRow*>& rows) {
  preview_ = std::move(preview);
  current_.reset();
  rows_.clear();
  std::ranges::copy_if(rows, std::back_inserter(rows_),
                       [](const LossRow* row) { return row->figures.has_value(); });
  shows_savings_ =
      std::ranges::any_of(rows_, [](const LossRow* row) { return row->saved_bytes > 0; });
  redraw();
}

void ErrorChart::mark(const LossRow* row) {
  const auto found = std::ranges::find(rows_, row);
  current_.reset();
  if (found != rows_.end()) current_ = found - rows_.begin();
  redraw();
}

double ErrorChart::bytes_of(const LossRow& row) const {
  return shows_savings_ ? static_cast<double>(row.saved_bytes) : static_cast<double>(row.bytes);
}

QPointF ErrorChart::coordinates_of(size_t item) const {
  const LossRow& row = *rows_[item];
  const double error = row.figures.value_or(LossFigures()).relative_error;
  return {std::max(bytes_of(row), least_bytes_), std::isfinite(error) ? error : 1};
}

QPoint ErrorChart::point_of(size_t item) const {
  const QPointF at = coordinates_of(item);
  return {qRound(plot_->xAxis->coordToPixel(at.x())), qRound(plot_->yAxis->coordToPixel(at.y()))};
}

std::optional<size_t> ErrorChart::item_at(double x, double y) const {
  const QPointF pointer(plot_->xAxis->coordToPixel(x), plot_->yAxis->coordToPixel(y));
  std::optional<size_t> nearest;
  double reach = 14;
  for (size_t item = 0; item < rows_.size(); ++item) {
    const double distance = QLineF(pointer, point_of(item)).length();
    if (distance >= reach) continue;
    reach = distance;
    nearest = item;
  }
  return nearest;
}

QString ErrorChart::describe_item(size_t item) const {
  const LossRow& row = *rows_[item];
  QStringList lines{display(row.change->name),
                    tr("%1, with an error of %2")
                        .arg(size_text(row.bytes), share_text(coordinates_of(item).y()))};
  if (!row.reader.empty()) lines << tr("Read by %1").arg(display(row.reader));
  if (row.saved_bytes > 0) lines << tr("Saves %1").arg(size_text(row.saved_bytes));
  if (!row.is_changed()) lines << tr("Unticked, so it stays as it is");
  return lines.join('\n');
}

void ErrorChart::fill() {
  double least = 0;
  double most = 1;
  for (const LossRow* row : rows_) {
    const double bytes = bytes_of(*row);
    if (bytes > 0 && (least == 0 || bytes < least)) least = bytes;
    most = std::max(most, bytes);
  }
  least_bytes_ = std::pow(10, std::floor(std::log10(std::max(1.0, least * 0.9))));
  show_size_decades(plot_->xAxis, least_bytes_, std::pow(10, std::ceil(std::log10(most * 1.1))));

  plot_->clearPlottables();
  const auto add_points = [this](const QCPScatterStyle& style) {
    QCPGraph* points = plot_->addGraph();
    points->setLineStyle(QCPGraph::lsNone);
    points->setScatterStyle(style);
    return points;
  };
  QColor pale = theme().accent;
  pale.setAlpha(140);
  const std::array graphs{add_points({QCPScatterStyle::ssCircle, theme().accent, pale, 7}),
                          add_points({QCPScatterStyle::ssCross, QPen(theme().muted, 2), {}, 8})};
  std::array<QVector<QCPGraphData>, 2> points;
  double largest_error = 0;
  for (size_t item = 0; item < rows_.size(); ++item) {
    const QPointF at = coordinates_of(item);
    points[rows_[item]->is_changed() ? 0 : 1].emplace_back(at.x(), at.y());
    largest_error = std::max(largest_error, at.y());
  }
  for (size_t kind = 0; kind < graphs.size(); ++kind) graphs[kind]->data()->set(points[kind]);
  if (current_) {
    const QPointF at = coordinates_of(*current_);
    add_points({QCPScatterStyle::ssCircle, QPen(theme().text, 2), {}, 15})->addData(at.x(), at.y());
  }
  // A little below zero, so that a point there is whole.
  const double top = largest_error > 0 ? largest_error * 1.1 : 0.01;
  plot_->yAxis->setRange(-top / 25, top);
}

}  // namespace tare::ui
