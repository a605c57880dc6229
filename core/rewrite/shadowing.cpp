#include "core/rewrite/shadowing.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/analysis/structure/liveness.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/tensor/hashing.h"

namespace tare {
namespace {

/// The nodes with several subgraphs, of which one has an initializer.
std::set<NodeId> nodes_with_branch_weights(const Model& model) {
  std::set<NodeId> owners;
  for (const GraphId graph : model.graphs()) {
    const NodeId owner = model.graph(graph).owner;
    if (owner && !owners.contains(owner) && !model.initializers(graph).empty() &&
        model.node(owner).subgraphs().size() > 1) {
      owners.insert(owner);
    }
  }
  return owners;
}

/// The outer values that one of the node's branches reads, and that another hides behind a weight
/// of other content.
std::vector<ValueId> shadowed_captures(const Model& model, NodeId owner, Progress& progress) {
  const std::vector<GraphId> branches = model.node(owner).subgraphs();
  std::unordered_map<std::string_view, ValueId> captured;
  for (const GraphId branch : branches) {
    for (const ValueId value : captured_values(model, branch))
      captured.emplace(model.value(value).name, value);
  }
  std::vector<ValueId> shadowed;
  for (const GraphId branch : branches) {
    for (const ValueId weight : model.initializers(branch)) {
      const auto outer = captured.find(model.value(weight).name);
      if (outer == captured.end() || !model.value(weight).is_used()) continue;
      const TensorPtr ours = constant_tensor(model, weight);
      const TensorPtr theirs = constant_tensor(model, outer->second);
      if (!ours || !theirs || !same_content(*ours, *theirs, progress))
        shadowed.push_back(outer->second);
    }
  }
  return shadowed;
}

void keep_with_branches(const Model& model, NodeId node, KeepList& keep) {
  keep.nodes.insert(node);
  for (const GraphId branch : model.node(node).subgraphs()) {
    for (const ValueId weight : model.initializers(branch)) keep.values.insert(weight);
    for (const NodeId inner : model.nodes(branch)) keep_with_branches(model, inner, keep);
  }
}

}  // namespace

KeepList find_shadowing(const Model& model, const Kept& requested, Progress& progress) {
  KeepList keep;
  std::optional<Liveness> liveness;
  for (const NodeId owner : nodes_with_branch_weights(model)) {
    const std::vector<ValueId> shadowed = shadowed_captures(model, owner, progress);
    if (shadowed.empty()) continue;
    if (!liveness) liveness.emplace(model, requested);
    if (!liveness->needs(owner)) continue;
    keep_with_branches(model, owner, keep);
    for (const ValueId outer : shadowed) {
      if (!keep.values.insert(outer).second) continue;
      // A reader that was made anew would have the clash of names settled by a rename.
      for (const Use& use : model.value(outer).uses) {
        if (liveness->needs(use.node)) keep.nodes.insert(use.node);
      }
    }
  }
  return keep;
}

}  // namespace tare
