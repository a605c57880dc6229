// Which layers are open. A layer inside a folded one remembers its own state.
#pragma once

#include <vector>

#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

/// Indexed by layer id. The root is always open.
using Folding = std::vector<bool>;

Folding uniform_folding(const NestedGraph& nested_graph, bool open);
/// Every layer open for a small model, and the outline of a large one. Badges are folded.
Folding first_folding(const NestedGraph& nested_graph);
/// The same state for another snapshot of the model.
Folding carry_folding(const NestedGraph& from, const Folding& folding, const NestedGraph& to);

/// Opening a layer that holds nothing but another one opens that too, and so with branches.
void set_layer_open(const NestedGraph& nested_graph, Folding& folding, LayerId layer, bool open);
/// Opens or folds a layer and all within it. Badges open only if all else is open already.
void set_all_open(const NestedGraph& nested_graph, Folding& folding, LayerId layer, bool open);
/// Opens this layer and those around it.
void open_down_to(const NestedGraph& nested_graph, Folding& folding, LayerId layer);

}  // namespace tare::ui
