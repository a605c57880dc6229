#include "core/passes/attention/score_path.h"

#include <algorithm>
#include <set>

#include "core/ir/operator_traits.h"
#include "core/passes/attention/products.h"

namespace tare::attention {
namespace {

/// Bounds each search, which could otherwise double with every Add.
constexpr int most_path_visits = 128;

/// Also operators that cannot be fused, so that a block with one is told from other Softmaxes.
bool may_lie_on_path(const Node& node) {
  static const std::set<std::string_view> operators{
      "Add", "Cast", "CastLike", "Clip", "Div",  "Dropout",   "Identity",
      "Max", "Min",  "Mul",      "Sub",  "Tanh", "Transpose", "Where"};
  return operators.contains(node.op_type) || has_trait(node, Trait::reshape);
}

class PathSearch {
 public:
  PathSearch(GraphInfo& info, NodeId softmax)
      : info_(info), model_(info.model), graph_(model_.node(softmax).graph) {}

  /// Adds the steps from a value to a product that weighs something by it.
  bool reach_values(ValueId value, std::vector<Use>& steps) {
    for (const Use& use : info_.element_uses(value)) {
      const Node& node = model_.node(use.node);
      if (++visits_ > most_path_visits || !info_.producer(node.output(0), graph_)) continue;
      steps.push_back(use);
      if (is_product(node) ? use.input == 0 || node.is("Einsum")
                           : may_lie_on_path(node) && reach_values(node.output(0), steps)) {
        return true;
      }
      steps.pop_back();
    }
    return false;
  }

  /// Adds a path for each product that leads to the first of these steps.
  void reach_products(std::vector<Use>& steps, std::vector<ScorePath>& found) {
    const NodeId id = info_.producer(model_.node(steps[0].node).input(steps[0].input), graph_);
    if (!id || ++visits_ > most_path_visits) return;
    const Node& node = model_.node(id);
    steps.insert(steps.begin(), {id, 0});
    if (is_product(node)) {
      found.push_back({steps, side_nodes_of(steps)});
    } else if (may_lie_on_path(node)) {
      const size_t inputs = has_trait(node, Trait::reshape) ? 1 : node.inputs.size();
      for (; steps[0].input < inputs; ++steps[0].input) reach_products(steps, found);
    }
    steps.erase(steps.begin());
  }

 private:
  std::vector<NodeId> side_nodes_of(const std::vector<Use>& steps) const {
    std::vector<NodeId> side_nodes;
    for (const Use& step : steps) {
      const Node& node = model_.node(step.node);
      if (is_product(node)) continue;
      for (const ValueId input : node.inputs) {
        const NodeId id = info_.producer(input, graph_);
        if (id && (model_.node(id).is("IsNaN") || model_.node(id).is("ReduceMax")) &&
            model_.node(id).input(0) == node.input(step.input)) {
          side_nodes.push_back(id);
        }
      }
    }
    return side_nodes;
  }

  GraphInfo& info_;
  const Model& model_;
  GraphId graph_;
  int visits_ = 0;
};

}  // namespace

std::vector<ScorePath> find_score_paths(GraphInfo& info, NodeId softmax) {
  std::vector<Use> steps{{softmax, 0}};
  if (!PathSearch(info, softmax).reach_values(info.model.node(softmax).output(0), steps))
    throw Refusal("it is no attention, since no product weighs values by it");
  std::vector<ScorePath> paths;
  PathSearch(info, softmax).reach_products(steps, paths);
  if (paths.empty()) throw Refusal("its scores do not come from a product of queries and keys");
  return paths;
}

}  // namespace tare::attention
