// All that decides how a scene looks, apart from its geometry.
#pragma once

#include <memory>
#include <unordered_map>

#include "core/analysis/structure/reach.h"
#include "ui/graph/paint/colouring.h"
#include "ui/graph/paint/graph_colours.h"
#include "ui/graph/scene/scene_queries.h"

namespace tare {
class Types;
}

namespace tare::ui {

/// What feeds the selection or is fed by it. The rest is dimmed.
struct Highlight {
  Reach reach;
  /// Those that hold any of it.
  std::vector<bool> layers;
};

/// An empty result means that the subject is nothing that has a reach.
std::shared_ptr<const Highlight> find_highlight(const NestedGraph& nested_graph,
                                                const Subject& subject, Flow flow);

/// How many of a layer's nodes and weights a preview touches.
struct MarkCount {
  uint32_t removed = 0;
  uint32_t changed = 0;
  uint32_t added = 0;
};

/// Indexed by layer, or empty if there are no marks.
std::vector<MarkCount> count_marks(const NestedGraph& nested_graph, const Marks& marks);

struct Appearance {
  GraphColours colours{theme()};
  Colouring colouring = Colouring::kind;
  LayerFigures times;
  LayerFigures errors;
  LayerFigures bits;
  /// These are null if there are none.
  std::shared_ptr<const Types> types;
  std::shared_ptr<const Highlight> highlight;
  std::shared_ptr<const Marks> marks;
  std::vector<MarkCount> mark_counts;

  /// The selected card, or the folded layer that hides it, and the wires to its neighbours.
  Spot selected;
  Trace selected_wires;
  ValueId selected_value;

  /// Sets the three above.
  void select(const Scene& scene, const Subject& subject);

  /// Whether colours stand for a figure. Until one is measured, all nodes are grey.
  bool is_heated() const { return colouring != Colouring::kind; }
  /// For a colouring by time, by error or by bits.
  const LayerFigures& measured() const {
    return colouring == Colouring::time ? times : colouring == Colouring::bits ? bits : errors;
  }
  HeatScale scale(const Layers& layers) const;
  /// What the card's colour stands for.
  double figure(const Item& item, const Card& card) const;

  const Mark* mark(NodeId node) const;
  const Mark* mark(const Model& model, ValueId value) const;
  bool is_dimmed(const Item& item) const;
  bool is_dimmed(const Wire& wire) const;
};

}  // namespace tare::ui
