// Finding things in a scene: by position, and along wires.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/analysis/structure/reach.h"
#include "ui/graph/scene/scene.h"

namespace tare::ui {

struct Hit {
  /// The innermost card under the point, which may be an open layer.
  Spot spot;
  /// The wire or the row under the point.
  const Wire* wire = nullptr;
  ValueId value;
  /// On the mark that opens or folds a layer.
  bool on_toggle = false;
  /// On an open layer, but neither on its heading nor on a wire.
  bool on_background = false;
  /// The folded layer whose badge is under the point.
  LayerId badge;

  bool operator==(const Hit&) const = default;
};

/// A wire counts as hit within `tolerance`.
Hit hit_test(const Scene& scene, QPointF point, double tolerance);
/// Up to `count` cards that are not open layers, the nearest first.
std::vector<Spot> nearest_cards(const Scene& scene, QPointF point, size_t count);
/// The innermost open layer under the point.
LayerId layer_at(const Scene& scene, QPointF point);

/// The wires from a card to the next ones, across the borders of open layers.
struct Trace {
  std::vector<Spot> ends;
  /// For each wire, the cards that it is followed to. All of them if the list is empty.
  std::unordered_map<const Wire*, std::vector<uint32_t>> wires;
};

/// Adds to `trace`.
void trace_wires(const Scene& scene, Spot from, Flow flow, Trace& trace);

/// Where an arrow key leads: along a wire with or against the flow, or to the nearest card beside.
/// `step` is one of the four unit vectors. Empty if there is nothing that way.
Spot step_from(const Scene& scene, Spot from, QPoint step);

}  // namespace tare::ui
