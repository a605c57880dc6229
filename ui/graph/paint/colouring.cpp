#include "ui/graph/paint/colouring.h"

#include <QCoreApplication>
#include <algorithm>
#include <cmath>

#include "core/measure/profile.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

/// Times lie closer together than sizes and errors do.
double decades_of(Colouring colouring) {
  return colouring == Colouring::time ? 3 : 4;
}

}  // namespace

LayerFigures::LayerFigures(const Layers& layers, NodeFigures by_node)
    : by_node_(std::move(by_node)) {
  if (by_node_) by_layer_ = sum_by_layer(layers, *by_node_);
}

LayerFigures::LayerFigures(const Layers& layers, const NodeBits& bits) : by_node_(bits.bits) {
  if (!by_node_) return;
  std::vector<double> totals(by_node_->size());
  std::ranges::transform(*by_node_, *bits.values, totals.begin(), std::multiplies());
  by_layer_ = sum_by_layer(layers, totals);
  std::ranges::transform(
      by_layer_, sum_by_layer(layers, *bits.values), by_layer_.begin(),
      [](double total, double values) { return values > 0 ? total / values : 0; });
}

double HeatScale::amount(double figure) const {
  if (figure <= 0 || most <= 0) return 0;
  // An amount of 0 would stand for no figure.
  if (colouring == Colouring::bits) return std::clamp(std::log2(least() / figure) / 3, 0.01, 1.0);
  return std::clamp(1 - std::log10(most / figure) / decades_of(colouring), 0.0, 1.0);
}

double HeatScale::least() const {
  if (colouring == Colouring::bits) return 32;
  return most / std::pow(10, decades_of(colouring));
}

QString HeatScale::title() const {
  if (colouring == Colouring::bits)
    return QCoreApplication::translate("tare::ui::GraphCanvas", "Bits in the preview");
  if (colouring == Colouring::time)
    return QCoreApplication::translate("tare::ui::GraphCanvas", "Time, logarithmic");
  if (colouring == Colouring::error)
    return QCoreApplication::translate("tare::ui::GraphCanvas", "Own error, logarithmic");
  return QCoreApplication::translate("tare::ui::GraphCanvas", "Weight bytes, logarithmic");
}

QString HeatScale::text(double figure) const {
  if (colouring == Colouring::bits)
    return QCoreApplication::translate("tare::ui::GraphCanvas", "%1 bits").arg(figure, 0, 'g', 2);
  if (colouring == Colouring::time) return seconds_text(figure);
  if (colouring == Colouring::error) return error_text(figure);
  return size_text(static_cast<uint64_t>(figure));
}

}  // namespace tare::ui
