#include "core/onnx/search_operators.h"

#include <set>

namespace tare {

bool is_search_operator(const Node& node) {
  return node.domain == "com.microsoft" &&
         (node.op_type == "BeamSearch" || node.op_type == "WhisperBeamSearch" ||
          node.op_type == "GreedySearch" || node.op_type == "Sampling");
}

bool is_search_subgraph(const Model& model, GraphId graph) {
  const NodeId owner = model.graph(graph).owner;
  return owner && is_search_operator(model.node(owner));
}

std::vector<NodeId> search_nodes(const Model& model) {
  std::set<NodeId> owners;
  for (const GraphId graph : model.graphs()) {
    if (is_search_subgraph(model, graph)) owners.insert(model.graph(graph).owner);
  }
  return {owners.begin(), owners.end()};
}

}  // namespace tare
