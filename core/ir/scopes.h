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
/// The outer values that a graph, or one nested in it, reads or returns, in order of id.
std::vector<ValueId> captured_values(const Model& model, GraphId graph);

/// A node's inputs, without omitted ones, and then what its subgraphs capture.
std::vector<ValueId> values_read(const Model& model, NodeId node);

/// ONNX Runtime's search operators (BeamSearch and its kin) load only if all their subgraphs
/// capture the same outer values and declare the type of each.
bool needs_equal_captures(const Node& node);
/// Whether such a node lies between a graph and one nested in it.
bool crosses_search(const Model& model, GraphId outer, GraphId inner);
/// All such nodes.
std::vector<NodeId> equal_capture_nodes(const Model& model);
/// The outermost such node that would break if a value of `home` were read from exactly these
/// graphs, or an empty id.
NodeId unequal_capture(const Model& model, GraphId home, std::span<const GraphId> reading_graphs);

}  // namespace tare
