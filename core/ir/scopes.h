// Which graph can see what.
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
/// The node of `graph` that is `node` or holds it in a subgraph, or an empty id.
NodeId enclosing_node(const Model& model, GraphId graph, NodeId node);
/// The outer values that a graph, or one nested in it, reads or returns, in order of id.
std::vector<ValueId> captured_values(const Model& model, GraphId graph);

/// ONNX Runtime's search operators (BeamSearch and its kin) load only if all their subgraphs
/// capture the same outer values and declare the type of each.
bool needs_equal_captures(const Node& node);
/// The outermost such node that would break if a value of `home` were read from exactly these
/// graphs, or an empty id.
NodeId unequal_capture(const Model& model, GraphId home, std::span<const GraphId> reading_graphs);

}  // namespace tare
