#include "core/transforms/precision/lineage.h"

#include <algorithm>
#include <unordered_set>

#include "core/ir/queries.h"
#include "core/transforms/rewriting.h"

namespace tare {
namespace {

class Succession {
 public:
  Succession(const Model& before, const Model& after) : before_(before), after_(after) {}

  KeepList of(const KeepList& marked) && {
    for (const NodeId node : marked.nodes) {
      if (after_.contains(node)) {
        found_.nodes.insert(node);
      } else {
        follow_outputs(node, [&](NodeId heir) { mark_if_new(heir); });
      }
    }
    for (const ValueId weight : marked.values) follow_weight(weight);
    return std::move(found_);
  }

 private:
  void mark_if_new(NodeId node) {
    if (!before_.contains(node)) found_.nodes.insert(node);
  }

  void mark_weights_of(NodeId node) {
    std::ranges::copy_if(after_.node(node).inputs,
                         std::inserter(found_.values, found_.values.end()),
                         [&](ValueId input) { return is_weight(after_, input); });
  }

  void follow_weight(ValueId weight) {
    if (after_.contains(weight) && is_weight(after_, weight)) {
      found_.values.insert(weight);
    } else if (after_.contains(weight)) {
      if (const NodeId producer = after_.value(weight).producer) mark_weights_of(producer);
    } else {
      for (const Use& use : before_.value(weight).uses) {
        if (!after_.contains(use.node)) {
          follow_outputs(use.node, [&](NodeId heir) {
            if (!before_.contains(heir)) mark_weights_of(heir);
          });
        } else if (const ValueId twin = after_.node(use.node).input(use.input);
                   is_weight(after_, twin)) {
          found_.values.insert(twin);
        }
      }
    }
  }

  /// Goes downstream from a node that is gone to the first values that are left. Each is a weight
  /// now, which is marked, or has a producer, which is visited.
  template <typename Visit>
  void follow_outputs(NodeId gone, Visit visit) {
    std::vector<NodeId> pending{gone};
    std::unordered_set<NodeId> seen;
    while (!pending.empty()) {
      const Node& node = before_.node(pending.back());
      pending.pop_back();
      for (const ValueId output : node.outputs) {
        if (!output) continue;
        if (!after_.contains(output)) {
          for (const Use& use : before_.value(output).uses) {
            if (!after_.contains(use.node) && seen.insert(use.node).second)
              pending.push_back(use.node);
          }
        } else if (is_weight(after_, output)) {
          found_.values.insert(output);
        } else if (const NodeId producer = after_.value(output).producer) {
          visit(producer);
        }
      }
    }
  }

  const Model& before_;
  const Model& after_;
  KeepList found_;
};

}  // namespace

KeepList descendants(std::span<const Snapshot> history, const KeepList& named,
                     const std::vector<std::string>& operators) {
  KeepList marked;
  if (history.empty() || (named.empty() && operators.empty())) return marked;
  const Model& source = *history.front();
  for (const ValueId weight : weights(source)) {
    if (named.keeps(source, weight)) marked.values.insert(weight);
  }
  for (const NodeId node : editable_nodes(source)) {
    if (named.keeps(source, node) || std::ranges::count(operators, source.node(node).op_type) > 0)
      marked.nodes.insert(node);
  }
  for (size_t step = 1; step < history.size(); ++step)
    marked = Succession(*history[step - 1], *history[step]).of(marked);
  return marked;
}

}  // namespace tare
