// Questions about nested graphs. A subgraph, such as a branch of an If, may read the values of the
// graphs around it; it is then said to capture them. A function's body sees nothing outside itself.
#pragma once

#include <span>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// Whether `inner` is `outer` or is nested in it at any depth.
bool encloses(const Model& model, GraphId outer, GraphId inner);
/// The main graph or function body that a graph is in.
GraphId root_graph(const Model& model, GraphId graph);
/// The innermost graph that encloses both, or an empty id.
GraphId common_graph(const Model& model, GraphId left, GraphId right);
/// The outer values that a graph, or one nested in it, reads or returns, in order of id.
std::vector<ValueId> captured_values(const Model& model, GraphId graph);

/// The graphs whose nodes read any of these values, perhaps with repeats.
std::vector<GraphId> reading_graphs(const Model& model, std::span<const ValueId> values);

/// A node's inputs, without omitted ones, and then what its subgraphs capture.
std::vector<ValueId> values_read(const Model& model, NodeId node);

}  // namespace tare
