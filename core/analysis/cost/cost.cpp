#include "core/analysis/cost/cost.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/analysis/cost/multiply_adds.h"
#include "core/analysis/structure/determinism.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/schemas.h"
#include "core/onnx/search_operators.h"

namespace tare {
namespace {

/// If a part of either branch is unknown, that one may be the costlier.
Cost costlier_branch(const Cost& first, const Cost& second) {
  const bool is_second = std::pair(second.multiply_adds, second.activation_bytes) >
                         std::pair(first.multiply_adds, first.activation_bytes);
  Cost cost = is_second ? second : first;
  cost.lacks_multiply_adds = first.lacks_multiply_adds || second.lacks_multiply_adds;
  cost.lacks_activation_bytes = first.lacks_activation_bytes || second.lacks_activation_bytes;
  return cost;
}

class CostWalker {
 public:
  CostWalker(const Model& model, const Facts& facts, CostEstimate& estimate)
      : model_(model),
        facts_(facts),
        functions_(model),
        estimate_(estimate),
        constant_(model.value_limit()),
        last_reader_(model.value_limit()) {
    estimate_.nodes.resize(model.node_limit());
  }

  void run() {
    for (const GraphId graph : model_.graphs()) find_constants(graph);
    count_weights();
    const GraphCost whole = walk(main_graph, 0);
    estimate_.total += whole.cost;
    estimate_.peak_activation_bytes = std::min(whole.peak, UINT64_MAX - estimate_.weight_bytes);
    if (unsized_values_ > 0) {
      estimate_.unknowns.push_back(fmt::format("The size of {} is not known before the model runs.",
                                               counted(unsized_values_, "value")));
    }
    if (uncounted_nodes_ > 0) {
      estimate_.unknowns.push_back(
          fmt::format("The multiply-adds of {} are not known.", counted(uncounted_nodes_, "node")));
    }
    if (!repeating_.empty()) {
      estimate_.unknowns.push_back(
          fmt::format("How often {} runs its graph is not known; it counts once.",
                      fmt::join(repeating_, " and ")));
    }
    if (!opaque_.empty()) {
      estimate_.unknowns.push_back(fmt::format("The work inside these operators is not known: {}.",
                                               fmt::join(opaque_, ", ")));
    }
  }

 private:
  struct GraphCost {
    Cost cost;
    /// On top of what was alive outside.
    uint64_t peak = 0;
  };

  void find_constants(GraphId graph) {
    for (const ValueId weight : model_.initializers(graph)) constant_[weight.index] = true;
    for (const NodeId id : model_.nodes(graph)) {
      const Node& node = model_.node(id);
      // Runtimes leave DequantizeLinear in place, so that weights stay small in memory.
      const bool folds =
          node.is("Constant") ||
          (std::ranges::all_of(node.inputs,
                               [&](ValueId each) { return !each || constant_[each.index]; }) &&
           node.subgraphs().empty() && !node.is("DequantizeLinear") &&
           why_unrepeatable(model_, id).empty());
      for (const ValueId output : node.outputs) {
        if (output) constant_[output.index] = folds;
      }
    }
  }

  bool is_folded(NodeId node) const {
    return std::ranges::any_of(model_.node(node).outputs,
                               [&](ValueId each) { return each && constant_[each.index]; });
  }

  void count_weights() {
    for (ValueId id{0}; id.index < model_.value_limit(); ++id.index) {
      if (!model_.contains(id) || !constant_[id.index]) continue;
      const Value& value = model_.value(id);
      if (value.is_output() ||
          std::ranges::any_of(value.uses, [&](const Use& use) { return !is_folded(use.node); })) {
        const TensorPtr dense = stored_tensor(model_, id);
        grow(estimate_.weight_bytes,
             dense ? dense->bytes() : bytes_of(id, estimate_.lacks_weight_bytes));
      }
      if (!is_weight(model_, id) || value.uses.empty()) continue;
      const TensorPtr stored = stored_tensor(model_, id);
      const uint64_t elements =
          stored ? stored->count()
                 : element_count(facts_[id].fixed_dims().value_or(Dims{0})).value_or(0);
      estimate_.nodes[std::ranges::min(value.uses, {}, &Use::node).node.index] += {elements};
      estimate_.total += {elements};
    }
  }

  std::optional<uint64_t> known_bytes(ValueId value) const {
    const auto dims = facts_[value].fixed_dims();
    const auto count = dims ? element_count(*dims) : std::nullopt;
    if (!count || bit_width(facts_[value].element) == 0) return std::nullopt;
    return packed_bytes(facts_[value].element, *count);
  }

  /// Gives 0 for a value of unknown size, and sets `is_lacking`.
  uint64_t bytes_of(ValueId value, bool& is_lacking) {
    const auto bytes = known_bytes(value);
    if (!bytes) ++unsized_values_;
    is_lacking |= !bytes;
    return bytes.value_or(0);
  }

  GraphCost walk(GraphId graph, uint64_t outside) {
    const std::vector<NodeId> nodes = model_.nodes(graph);
    for (const NodeId node : nodes) {
      for (const ValueId value : values_read(model_, node)) {
        if (model_.value(value).graph == graph) last_reader_[value.index] = node;
      }
    }
    uint64_t live = 0;
    const bool is_fed = graph == main_graph || is_search_subgraph(model_, graph);
    for (const ValueInfo& input : *model_.graph(graph).inputs) {
      if (is_fed && !constant_[input.value.index])
        grow(live, bytes_of(input.value, estimate_.lacks_peak_bytes));
    }
    GraphCost result{.peak = live};
    for (const NodeId node : nodes) {
      if (is_folded(node)) continue;
      const GraphCost inner = walk_inside(node, saturating_add(outside, live));
      const Cost own = own_cost(node, graph, inner.cost);
      const uint64_t during = saturating_add(live, std::max(own.activation_bytes, inner.peak));
      estimate_.steps.push_back({node, saturating_add(outside, during)});
      result.peak = std::max(result.peak, during);
      result.cost += own;
      result.cost += inner.cost;
      grow(live, own.activation_bytes);
      live -= std::min(live, freed_by(node, graph));
    }
    return result;
  }

  /// Whether nothing is known of what an operator does, so that it may hide any amount of work.
  bool is_opaque(NodeId id) const {
    constexpr Trait understood = Trait::product | Trait::recurrent | Trait::attention |
                                 Trait::elementwise | Trait::activation | Trait::normalization |
                                 Trait::layout | Trait::gather | Trait::quantization;
    return find_schema(model_, id) == nullptr && !name_suggests(model_.node(id), understood);
  }

  /// Without `inside`, the cost of one run of the node's subgraphs.
  Cost own_cost(NodeId id, GraphId graph, const Cost& inside) {
    const Node& node = model_.node(id);
    Cost cost;
    for (const ValueId output : node.outputs)
      grow(cost.activation_bytes, output ? bytes_of(output, cost.lacks_activation_bytes) : 0);
    estimate_.lacks_peak_bytes |= cost.lacks_activation_bytes;

    if (functions_.callee(node)) {
      // Its work is booked on the nodes of the function's body.
    } else if (!node.subgraphs().empty()) {
      // The body may run many times.
      cost.lacks_multiply_adds = !node.is("If") && inside.multiply_adds > 0;
      cost.lacks_activation_bytes |= !node.is("If") && inside.activation_bytes > 0;
    } else if (is_opaque(id)) {
      if (opaque_.size() < 8) opaque_.insert(node.op_type);
      cost.lacks_multiply_adds = true;
    } else {
      const auto work = multiply_adds({node, opset_version(model_, graph).value_or(0), facts_});
      if (!work) ++uncounted_nodes_;
      cost.multiply_adds = work.value_or(0);
      cost.lacks_multiply_adds = !work;
    }
    estimate_.nodes[id.index] += cost;
    return cost;
  }

  GraphCost walk_inside(NodeId id, uint64_t outside) {
    const Node& node = model_.node(id);
    if (const GraphId body = functions_.callee(node)) {
      // Calls are followed on the stack, which a long enough chain of them would exhaust.
      constexpr int deepest_call = 32;
      if (call_depth_ == deepest_call) {
        ++uncounted_nodes_;
        estimate_.lacks_peak_bytes = true;
        return {{.lacks_multiply_adds = true, .lacks_activation_bytes = true}};
      }
      ++call_depth_;
      // Entered before it is walked, which also ends a recursion.
      if (bodies_.try_emplace(body).second) bodies_[body] = walk(body, outside);
      --call_depth_;
      return bodies_[body];
    }
    const std::vector<GraphId> graphs = node.subgraphs();
    if (!graphs.empty() && !node.is("If")) repeating_.insert(node.op_type);
    GraphCost result;
    for (const GraphId graph : graphs) {
      const GraphCost each = walk(graph, outside);
      result.peak = std::max(result.peak, each.peak);
      if (node.is("If")) {
        result.cost = costlier_branch(result.cost, each.cost);
      } else {
        result.cost += each.cost;
      }
    }
    return result;
  }

  /// Inputs stay with the caller, and outputs go to it.
  uint64_t freed_by(NodeId node, GraphId graph) {
    std::vector<ValueId> values = values_read(model_, node);
    std::erase_if(values, [&](ValueId value) { return last_reader_[value.index] != node; });
    for (const ValueId output : model_.node(node).outputs) {
      if (output && !last_reader_[output.index]) values.push_back(output);
    }
    uint64_t bytes = 0;
    for (const ValueId id : std::set(values.begin(), values.end())) {
      const Value& value = model_.value(id);
      if (value.graph == graph && value.producer && !value.is_output() && !constant_[id.index])
        grow(bytes, known_bytes(id).value_or(0));
    }
    return bytes;
  }

  const Model& model_;
  const Facts& facts_;
  FunctionIndex functions_;
  CostEstimate& estimate_;
  std::vector<bool> constant_;
  std::vector<NodeId> last_reader_;
  std::map<GraphId, GraphCost> bodies_;
  int call_depth_ = 0;
  size_t unsized_values_ = 0;
  size_t uncounted_nodes_ = 0;
  std::set<std::string> repeating_;
  std::set<std::string> opaque_;
};

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  grow(parameters, other.parameters);
  grow(multiply_adds, other.multiply_adds);
  grow(activation_bytes, other.activation_bytes);
  lacks_multiply_adds |= other.lacks_multiply_adds;
  lacks_activation_bytes |= other.lacks_activation_bytes;
  return *this;
}

CostEstimate estimate_cost(const Model& model, const InputSizes& chosen, Progress& progress) {
  CostEstimate estimate{.sizes = input_sizes(model, chosen)};
  const Facts facts = infer_facts(model, {.sizes = estimate.sizes}, progress);
  CostWalker(model, facts, estimate).run();
  if (!facts.problems.empty()) {
    estimate.unknowns.push_back(fmt::format("The model may not run at these sizes: at \"{}\", {}",
                                            node_label(model, facts.problems[0].node),
                                            facts.problems[0].message));
  }
  return estimate;
}

std::vector<Cost> layer_costs(const Layers& layers, const CostEstimate& estimate) {
  std::vector<Cost> costs(layers.size());
  for (NodeId node{0}; node.index < estimate.nodes.size(); ++node.index) {
    if (const LayerId layer = layers.of(node)) costs[layer.index] += estimate.nodes[node.index];
  }
  for (LayerId layer{layers.size() - 1}; layer != root_layer; --layer.index)
    costs[layers[layer].parent.index] += costs[layer.index];
  return costs;
}

std::string format_quantity(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  std::string text = format_bytes(count);
  text.pop_back();
  return text;
}

std::string format_estimate(uint64_t amount, bool is_lower_bound, std::string (*format)(uint64_t)) {
  if (!is_lower_bound) return format(amount);
  return amount == 0 ? "unknown" : "at least " + format(amount);
}

}  // namespace tare
