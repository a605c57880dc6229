// ONNX Runtime's operators that generate text: BeamSearch and its kin. Each holds an encoder and a
// decoder as subgraphs, and feeds their inputs itself, by name.
#pragma once

#include <vector>

#include "core/ir/model.h"

namespace tare {

bool is_search_operator(const Node& node);
/// Whether a graph is a subgraph of one.
bool is_search_subgraph(const Model& model, GraphId graph);
/// All such nodes, in order of id.
std::vector<NodeId> search_nodes(const Model& model);

}  // namespace tare
