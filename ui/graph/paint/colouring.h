// What the colours of the graph and of the layer tree stand for.
#pragma once

#include "core/analysis/structure/layers.h"
#include "ui/document/node_figures.h"

namespace tare::ui {

/// The kind of operator, the bytes of its weights, its time, the error that arises in it, or the
/// bits that the preview gives its weight.
enum class Colouring : uint8_t { kind, size, time, error, bits };

/// Whether the model must be run for it.
inline bool is_measured(Colouring colouring) {
  return colouring != Colouring::kind && colouring != Colouring::size;
}

/// Measured figures, with their sums over each layer.
class LayerFigures {
 public:
  /// Nothing was measured, and every figure is 0.
  LayerFigures() = default;
  LayerFigures(const Layers& layers, NodeFigures by_node);
  /// A layer has the mean over its weights' values.
  LayerFigures(const Layers& layers, const NodeBits& bits);

  explicit operator bool() const { return by_node_ != nullptr; }
  double of(NodeId node) const { return figure_of(by_node_, node); }
  double of(LayerId layer) const {
    return layer.index < by_layer_.size() ? by_layer_[layer.index] : 0;
  }

 private:
  NodeFigures by_node_;
  std::vector<double> by_layer_;
};

/// A logarithmic scale that ends at the figure of the whole model. Bits run from 32 down to 4.
struct HeatScale {
  Colouring colouring = Colouring::size;
  double most = 0;

  /// Where a figure lies, from 0 to 1.
  double amount(double figure) const;
  /// The figure at its lower end.
  double least() const;
  QString title() const;
  /// "4.1 MB", "0.42 ms", "0.0031".
  QString text(double figure) const;
};

}  // namespace tare::ui
