#include "core/analysis/structure/reach.h"

#include <unordered_map>

namespace tare {
namespace {

class ReachFinder {
 public:
  ReachFinder(const Model& model, Flow flow)
      : model_(model),
        flow_(flow),
        reach_{std::vector<bool>(model.node_limit()), std::vector<bool>(model.value_limit())} {
    for (GraphId id : model.graphs()) {
      const Graph& graph = model.graph(id);
      if (!graph.owner) continue;
      for (const ValueInfo& output : *graph.outputs)
        returned_to_.emplace(output.value, graph.owner);
    }
  }

  void visit(ValueId value) {
    if (!value || reach_.values[value.index]) return;
    reach_.values[value.index] = true;
    pending_.push_back(value);
  }

  void visit(NodeId id) {
    if (!id || reach_.nodes[id.index]) return;
    reach_.nodes[id.index] = true;
    const Node& node = model_.node(id);
    const bool down = flow_ == Flow::downstream;
    for (ValueId value : down ? node.outputs : node.inputs) visit(value);
    for (GraphId inner : node.subgraphs()) {
      const Graph& graph = model_.graph(inner);
      for (const ValueInfo& info : down ? *graph.inputs : *graph.outputs) visit(info.value);
    }
  }

  Reach finish() {
    while (!pending_.empty()) {
      const ValueId id = pending_.back();
      pending_.pop_back();
      const Value& value = model_.value(id);
      if (flow_ == Flow::upstream) {
        visit(value.is_input ? model_.graph(value.graph).owner : value.producer);
        continue;
      }
      for (const Use& use : value.uses) visit(use.node);
      const auto [first, last] = returned_to_.equal_range(id);
      for (auto owner = first; owner != last; ++owner) visit(owner->second);
    }
    return std::move(reach_);
  }

 private:
  const Model& model_;
  Flow flow_;
  Reach reach_;
  std::vector<ValueId> pending_;
  std::unordered_multimap<ValueId, NodeId> returned_to_;
};

}  // namespace

Reach find_reach(const Model& model, Flow flow, std::span<const NodeId> nodes,
                 std::span<const ValueId> values) {
  ReachFinder finder(model, flow);
  for (NodeId node : nodes) finder.visit(node);
  for (ValueId value : values) finder.visit(value);
  return finder.finish();
}

}  // namespace tare
