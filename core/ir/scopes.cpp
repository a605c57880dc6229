#include "core/ir/scopes.h"

#include <algorithm>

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

std::vector<GraphId> reading_graphs(const Model& model, std::span<const ValueId> values) {
  std::vector<GraphId> graphs;
  for (const ValueId value : values) {
    for (const Use& use : model.value(value).uses) {
      const GraphId graph = model.node(use.node).graph;
      if (graphs.empty() || graphs.back() != graph) graphs.push_back(graph);
    }
  }
  return graphs;
}

std::vector<ValueId> values_read(const Model& model, NodeId node) {
  std::vector<ValueId> values = model.node(node).inputs;
  std::erase(values, ValueId{});
  for (const GraphId graph : model.node(node).subgraphs()) {
    std::ranges::copy(captured_values(model, graph), std::back_inserter(values));
  }
  return values;
}

}  // namespace tare
