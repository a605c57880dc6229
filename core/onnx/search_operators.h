// ONNX Runtime's operators that generate text: BeamSearch and its kin. Each holds an encoder and a
// decoder as subgraphs, and feeds their inputs itself, by name.
#pragma once

#include <functional>
#include <vector>

#include "core/ir/model.h"

namespace tare {

bool is_search_operator(const Node& node);
/// Whether a graph is a subgraph of one.
bool is_search_subgraph(const Model& model, GraphId graph);
/// All such nodes, in order of id.
std::vector<NodeId> search_nodes(const Model& model);

/// All subgraphs of a search operator must read the same outer values (see Target). So where one
/// subgraph needs a value and another has only dead readers of it, one of those must stay. These
/// are those readers.
std::vector<NodeId> readers_that_even_out_captures(const Model& model, NodeId search,
                                                   const std::function<bool(NodeId)>& is_needed);

}  // namespace tare
