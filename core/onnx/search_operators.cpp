#include "core/onnx/search_operators.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"

namespace tare {

bool is_search_operator(const Node& node) {
  return node.domain == runtime_domain &&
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

std::vector<NodeId> readers_that_even_out_captures(const Model& model, NodeId search,
                                                   const std::function<bool(NodeId)>& is_needed) {
  std::map<ValueId, std::vector<NodeId>> dead_readers;
  std::set<ValueId> needed_values;
  for (const GraphId subgraph : model.node(search).subgraphs()) {
    for (const ValueId value : captured_values(model, subgraph)) {
      std::vector<NodeId> inside = readers(model, value);
      std::erase_if(inside, [&](NodeId reader) {
        return !encloses(model, subgraph, model.node(reader).graph);
      });
      if (std::ranges::any_of(inside, is_needed)) {
        needed_values.insert(value);
      } else if (!inside.empty()) {
        dead_readers[value].push_back(inside[0]);
      }
    }
  }
  std::vector<NodeId> found;
  for (const ValueId value : needed_values)
    std::ranges::copy(dead_readers[value], std::back_inserter(found));
  return found;
}

}  // namespace tare
