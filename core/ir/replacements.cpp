#include "core/ir/replacements.h"

#include <algorithm>
#include <unordered_set>

namespace tare {
namespace {

template <typename Item>
Item last_or_none(const std::vector<Item>& items) {
  return items.empty() ? Item{} : std::ranges::max(items);
}

}  // namespace

Successors follow_replacements(const Model& model, Successors earlier) {
  Successors found;
  std::unordered_set<NodeId> seen_nodes;
  std::unordered_set<ValueId> seen_values;
  // All that one rewrite removed shares one list.
  std::unordered_set<const Successors*> seen_lists;
  const auto go_on = [&](const Shared<Successors>& next) {
    if (!next || !seen_lists.insert(&*next).second) return;
    std::ranges::copy(next->nodes, std::back_inserter(earlier.nodes));
    std::ranges::copy(next->values, std::back_inserter(earlier.values));
  };
  while (!earlier.nodes.empty() || !earlier.values.empty()) {
    for (const NodeId node : std::exchange(earlier.nodes, {})) {
      if (node.index >= model.node_limit() || !seen_nodes.insert(node).second) continue;
      if (model.contains(node)) found.nodes.push_back(node);
      go_on(model.successors(node));
    }
    for (const ValueId value : std::exchange(earlier.values, {})) {
      if (value.index >= model.value_limit() || !seen_values.insert(value).second) continue;
      if (model.contains(value)) found.values.push_back(value);
      go_on(model.successors(value));
    }
  }
  return found;
}

NodeId successor_of(const Model& model, NodeId node) {
  return model.contains(node) ? node : last_or_none(follow_replacements(model, {{node}}).nodes);
}

ValueId successor_of(const Model& model, ValueId value) {
  if (model.contains(value)) return value;
  const std::vector<ValueId> found = follow_replacements(model, {.values = {value}}).values;
  // Of a fused weight and its bias, the weight comes first.
  return found.empty() ? ValueId{} : found.front();
}

}  // namespace tare
