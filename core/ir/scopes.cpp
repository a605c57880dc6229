#include "core/ir/scopes.h"

#include <algorithm>
#include <map>
#include <set>

namespace tare {
namespace {

void collect_captures(const Model& model, GraphId graph, uint32_t depth,
                      std::vector<ValueId>& captured) {
  const auto note = [&](ValueId value) {
    if (value && model.graph(model.value(value).graph).depth < depth) captured.push_back(value);
  };
  for (const NodeId node : model.nodes(graph)) {
    std::ranges::for_each(model.node(node).inputs, note);
    for (const GraphId nested : model.node(node).subgraphs()) {
      collect_captures(model, nested, depth, captured);
    }
  }
  for (const ValueInfo& output : *model.graph(graph).outputs) note(output.value);
}

}  // namespace

bool encloses(const Model& model, GraphId outer, GraphId inner) {
  while (inner && inner != outer) inner = model.graph(inner).parent;
  return inner == outer;
}

GraphId root_graph(const Model& model, GraphId graph) {
  while (model.graph(graph).parent) graph = model.graph(graph).parent;
  return graph;
}

GraphId common_graph(const Model& model, GraphId left, GraphId right) {
  while (left && right && left != right) {
    GraphId& deeper = model.graph(left).depth > model.graph(right).depth ? left : right;
    deeper = model.graph(deeper).parent;
  }
  return left == right ? left : GraphId{};
}

std::vector<ValueId> captured_values(const Model& model, GraphId graph) {
  std::vector<ValueId> captured;
  collect_captures(model, graph, model.graph(graph).depth, captured);
  std::ranges::sort(captured);
  captured.erase(std::unique(captured.begin(), captured.end()), captured.end());
  return captured;
}

std::vector<ValueId> values_read(const Model& model, NodeId node) {
  std::vector<ValueId> values = model.node(node).inputs;
  std::erase(values, ValueId{});
  for (const GraphId graph : model.node(node).subgraphs()) {
    std::ranges::copy(captured_values(model, graph), std::back_inserter(values));
  }
  return values;
}

bool needs_equal_captures(const Node& node) {
  return node.domain == "com.microsoft" &&
         (node.op_type == "BeamSearch" || node.op_type == "WhisperBeamSearch" ||
          node.op_type == "GreedySearch" || node.op_type == "Sampling");
}

bool crosses_search(const Model& model, GraphId outer, GraphId inner) {
  for (; inner && inner != outer; inner = model.graph(inner).parent) {
    const NodeId owner = model.graph(inner).owner;
    if (owner && needs_equal_captures(model.node(owner))) return true;
  }
  return false;
}

NodeId unequal_capture(const Model& model, GraphId home, std::span<const GraphId> reading_graphs) {
  std::map<std::pair<uint32_t, NodeId>, std::set<GraphId>> reached_by_depth;
  for (GraphId graph : reading_graphs) {
    for (; graph && graph != home; graph = model.graph(graph).parent) {
      const Graph& record = model.graph(graph);
      if (record.owner && needs_equal_captures(model.node(record.owner))) {
        reached_by_depth[{record.depth, record.owner}].insert(graph);
      }
    }
  }
  for (const auto& [place, reached] : reached_by_depth) {
    if (reached.size() != model.node(place.second).subgraphs().size()) return place.second;
  }
  return {};
}

std::vector<NodeId> equal_capture_nodes(const Model& model) {
  std::set<NodeId> owners;
  for (const GraphId graph : model.graphs()) {
    const NodeId owner = model.graph(graph).owner;
    if (owner && needs_equal_captures(model.node(owner))) owners.insert(owner);
  }
  return {owners.begin(), owners.end()};
}

}  // namespace tare
