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

double HeatScale::amount(double figure) const {
  if (figure <= 0 || most <= 0) return 0;
  return std::clamp(1 - std::log10(most / figure) / decades_of(colouring), 0.0, 1.0);
}

double HeatScale::least() const {
  return most / std::pow(10, decades_of(colouring));
}

QString HeatScale::title() const {
  if (colouring == Colouring::time)
    return QCoreApplication::translate("tare::ui::GraphCanvas", "Time, logarithmic");
  if (colouring == Colouring::error)
    return QCoreApplication::translate("tare::ui::GraphCanvas", "Own error, logarithmic");
  return QCoreApplication::translate("tare::ui::GraphCanvas", "Weight bytes, logarithmic");
}

QString HeatScale::text(double figure) const {
  if (colouring == Colouring::time) return seconds_text(figure);
  if (colouring == Colouring::error) return error_text(figure);
  return size_text(static_cast<uint64_t>(figure));
}

}  // namespace tare::ui
