#include "core/measure/pairing.h"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "core/analysis/diff/matching.h"
#include "core/analysis/structure/layers.h"
#include "core/analysis/structure/liveness.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/replacements.h"
#include "core/ir/scopes.h"
#include "core/runtime/taps.h"

namespace tare {
namespace {

/// Inputs and computed values, in running order. Branches may use one name twice.
std::vector<ValueId> values_that_flow(const Model& model) {
  std::vector<ValueId> values;
  for (const GraphId graph : model.graphs()) {
    for (const ValueInfo& input : *model.graph(graph).inputs) values.push_back(input.value);
    for (const NodeId node : model.nodes(graph)) {
      std::ranges::copy_if(model.node(node).outputs, std::back_inserter(values),
                           [&](ValueId output) { return output && !is_weight(model, output); });
    }
  }
  return values;
}

/// The elements of the largest weight that a node reads, also through a DequantizeLinear or a Cast.
uint64_t largest_weight(const Model& model, const Node& node) {
  uint64_t largest = 0;
  for (ValueId input : node.inputs) {
    const NodeId producer = input ? model.value(input).producer : NodeId{};
    if (producer && !is_weight(model, input) &&
        has_trait(model.node(producer), Trait::quantization | Trait::cast))
      input = model.node(producer).input(0);
    if (const TensorPtr weight = input ? stored_tensor(model, input) : nullptr)
      largest = std::max(largest, weight->count());
  }
  return largest;
}

/// For each size of weight, what the products with such a weight read, as floats, in running order.
std::map<uint64_t, std::vector<ValueId>> inputs_of_products(const Model& model) {
  std::map<uint64_t, std::vector<ValueId>> inputs;
  for (const NodeId id : model.nodes(main_graph)) {
    const Node& node = model.node(id);
    if (!has_trait(node, Trait::product) || !node.input(0)) continue;
    ValueId input = node.input(0);
    const NodeId source = model.value(input).producer;
    if (source && model.node(source).op_type.ends_with("QuantizeLinear"))
      input = model.node(source).input(0);
    if (const uint64_t size = largest_weight(model, node); size > 1) inputs[size].push_back(input);
  }
  return inputs;
}

}  // namespace

Pairing::Pairing(Snapshot original, Snapshot result, Progress& progress, bool by_name)
    : original_(std::move(original)),
      result_(std::move(result)),
      is_recorded_(!by_name && &original_->origin() == &result_->origin()),
      values_(original_->value_limit()),
      changed_nodes_(original_->node_limit()),
      changed_graphs_(original_->graph_limit()) {
  if (is_recorded_) {
    for (const ValueId value : values_that_flow(*original_))
      values_[value.index] = successor_of(*result_, value);
  } else {
    pair_by_name(progress);
    pair_inputs_of_products();
  }
  const Liveness liveness(*original_);
  for (const NodeId node : operator_nodes(*original_)) {
    progress.check();
    if (!liveness.needs(node) || is_same(node, progress)) continue;
    changed_nodes_[node.index] = changed_graphs_[original_->node(node).graph.index] = true;
  }
  for (const GraphId graph : original_->graphs()) {
    if (liveness.needs(graph) && !returns_the_same(graph, progress))
      changed_graphs_[graph.index] = true;
  }
  mark_callers();
}

void Pairing::pair_by_name(Progress& progress) {
  std::unordered_map<std::string_view, std::deque<ValueId>> by_name;
  for (const ValueId value : values_that_flow(*result_))
    by_name[result_->value(value).name].push_back(value);
  std::vector<bool> is_taken(result_->value_limit());
  std::vector<ValueId> lone;
  for (const ValueId value : values_that_flow(*original_)) {
    std::deque<ValueId>& namesakes = by_name[original_->value(value).name];
    if (namesakes.empty()) {
      lone.push_back(value);
      continue;
    }
    is_taken[(values_[value.index] = namesakes.front()).index] = true;
    namesakes.pop_front();
  }
  if (lone.empty()) return;
  const std::vector<ValueId> matched =
      match_models(*original_, *result_, progress).left_to_right.values;
  for (const ValueId value : lone) {
    const ValueId other = matched[value.index];
    if (other && !is_taken[other.index]) values_[value.index] = other;
  }
}

/// A tool may rename every value and replace every operator. Its products still come in their
/// order.
void Pairing::pair_inputs_of_products() {
  auto theirs = inputs_of_products(*result_);
  for (const auto& [size, ours] : inputs_of_products(*original_)) {
    if (theirs[size].size() != ours.size()) continue;
    for (size_t i = 0; i < ours.size(); ++i) {
      if (!values_[ours[i].index]) values_[ours[i].index] = theirs[size][i];
    }
  }
}

NodeId Pairing::counterpart(NodeId node) const {
  if (is_recorded_ && result_->contains(node)) return node;
  for (const ValueId output : original_->node(node).outputs) {
    if (const ValueId other = counterpart(output)) return result_->value(other).producer;
  }
  return {};
}

bool Pairing::is_same(ValueId ours, ValueId theirs, Progress& progress) const {
  if (!ours || !theirs) return !ours && !theirs;
  if (!is_weight(*original_, ours)) return counterpart(ours) == theirs;
  if (!is_weight(*result_, theirs)) return false;
  const TensorPtr tensor = stored_tensor(*original_, ours);
  return (tensor && tensor == stored_tensor(*result_, theirs)) ||
         same_weight(*original_, ours, *result_, theirs, progress);
}

bool Pairing::is_same(NodeId id, Progress& progress) const {
  const NodeId other = counterpart(id);
  if (!other) return false;
  const Node& ours = original_->node(id);
  const Node& theirs = result_->node(other);
  const auto has_twin = [&](const Attribute& attribute) {
    const Attribute* twin = theirs.attribute(attribute.name);
    return twin != nullptr && same_attribute(attribute, *twin, progress);
  };
  return ours.op_type == theirs.op_type &&
         (ours.is_standard() ? theirs.is_standard() : ours.domain == theirs.domain) &&
         ours.attributes.size() == theirs.attributes.size() &&
         std::ranges::all_of(ours.attributes, has_twin) &&
         std::ranges::equal(ours.inputs, theirs.inputs,
                            [&](ValueId a, ValueId b) { return is_same(a, b, progress); });
}

bool Pairing::returns_the_same(GraphId graph, Progress& progress) const {
  GraphId other = main_graph;
  if (const NodeId owner = original_->graph(graph).owner) {
    const NodeId twin = counterpart(owner);
    for (const Attribute& attribute : original_->node(owner).attributes) {
      const auto place = std::ranges::find(attribute.graphs, graph);
      if (place == attribute.graphs.end()) continue;
      const Attribute* same = twin ? result_->node(twin).attribute(attribute.name) : nullptr;
      if (same == nullptr || same->graphs.size() != attribute.graphs.size()) return false;
      other = same->graphs[place - attribute.graphs.begin()];
    }
  } else if (graph != main_graph) {
    return true;
  }
  return std::ranges::equal(
      *original_->graph(graph).outputs, *result_->graph(other).outputs,
      [&](const ValueInfo& a, const ValueInfo& b) { return is_same(a.value, b.value, progress); });
}

/// A call is changed if anything in its function is.
void Pairing::mark_callers() {
  if (original_->functions().empty()) return;
  const FunctionIndex functions(*original_);
  std::unordered_map<GraphId, std::vector<NodeId>> callers;
  for (const NodeId node : operator_nodes(*original_)) {
    if (const GraphId body = functions.callee(original_->node(node))) callers[body].push_back(node);
  }
  std::vector<GraphId> waiting = original_->graphs();
  std::erase_if(waiting, [&](GraphId graph) { return !is_changed(graph); });
  while (!waiting.empty()) {
    const GraphId body = root_graph(*original_, waiting.back());
    waiting.pop_back();
    for (const NodeId call : std::exchange(callers[body], {})) {
      waiting.push_back(original_->node(call).graph);
      changed_nodes_[call.index] = changed_graphs_[waiting.back().index] = true;
    }
  }
}

bool Pairing::has_changes() const {
  return std::ranges::find(changed_graphs_, true) != changed_graphs_.end();
}

std::vector<int> matching_seeds(const Snapshot& original, const Snapshot& result,
                                Progress& progress) {
  const std::vector<NodeId> theirs = random_nodes(*result);
  if (theirs.empty()) return {};
  const Pairing pairing(original, result, progress);
  std::unordered_map<NodeId, int> seeds;
  for (int seed = 1; const NodeId node : random_nodes(*original)) {
    const std::vector<NodeId> twins = pairing.is_recorded()
                                          ? follow_replacements(*result, {{node}}).nodes
                                          : std::vector{pairing.counterpart(node)};
    for (const NodeId twin : twins) seeds.try_emplace(twin, seed);
    ++seed;
  }
  std::vector<int> found(theirs.size());
  for (size_t i = 0; i < theirs.size(); ++i)
    found[i] = seeds.contains(theirs[i]) ? seeds[theirs[i]] : static_cast<int>(i) + 1;
  return found;
}

}  // namespace tare
