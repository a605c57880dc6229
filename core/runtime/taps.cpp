#include "core/runtime/taps.h"

#include <algorithm>
#include <cmath>

#include "core/ir/model_builder.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

bool needs_seed(const Model& model, const Node& node) {
  const bool takes_seed = node.is("Dropout")
                              ? node.input(2) && opset_version(model, node.graph) >= 12
                              : node.is_standard() && has_trait(node, Trait::random);
  return takes_seed && node.attribute("seed") == nullptr;
}

void add_random_nodes(const Model& model, GraphId graph, std::vector<NodeId>& found) {
  for (const NodeId id : model.nodes(graph)) {
    if (needs_seed(model, model.node(id))) found.push_back(id);
    for (const GraphId inner : model.node(id).subgraphs()) add_random_nodes(model, inner, found);
  }
}

class TapInserter {
 public:
  explicit TapInserter(ModelBuilder& builder) : builder_(builder), model_(builder.model()) {
    Header header = model_.header();
    header.opsets.push_back({tap_domain, 1});
    builder_.set_header(std::move(header));
    std::vector<Function> functions = model_.functions();
    for (Function& function : functions) function.opsets.push_back({tap_domain, 1});
    builder_.set_functions(std::move(functions));
    for (const GraphId graph : model_.graphs()) {
      const std::vector<NodeId> nodes = model_.nodes(graph);
      for (size_t i = 0; i + 1 < nodes.size(); ++i) next_[nodes[i]] = nodes[i + 1];
    }
  }

  void insert(const Tap& tap, size_t index) {
    index_ = index;
    keeps_values_ = tap.keeps_values;
    if (!tap.value) {
      count_runs_of(tap.graph);
    } else if (const GraphId graph = model_.value(tap.value).graph;
               root_graph(model_, graph) != main_graph) {
      add_tap(graph, tap.value, new_value(graph), {});
    } else if (tap.reader) {
      tap_edge(tap.value, tap.reader);
    } else {
      tap_value(tap.value);
    }
  }

 private:
  ValueId new_value(GraphId graph) {
    return builder_.add_value(
        {.name = fmt::format("tare tap {}", model_.value_limit()), .graph = graph});
  }

  void add_tap(GraphId graph, ValueId input, ValueId output, NodeId before) {
    builder_.add_node({.op_type = tap_operator,
                       .inputs = {input},
                       .outputs = {output},
                       .attributes = {integer_attribute(tap_index, static_cast<int64_t>(index_)),
                                      integer_attribute(tap_keeps_values, keeps_values_ ? 1 : 0)},
                       .domain = tap_domain,
                       .graph = graph},
                      before);
  }

  void count_runs_of(GraphId graph) {
    const ValueId zero = new_value(graph);
    const TensorPtr tensor = make_tensor(ElementType::float32, {1}, std::vector{0.0F});
    builder_.add_node({.op_type = "Constant",
                       .outputs = {zero},
                       .attributes = {tensor_attribute("value", tensor)},
                       .graph = graph});
    add_tap(graph, zero, new_value(graph), {});
  }

  void tap_edge(ValueId value, NodeId reader) {
    const Node node = model_.node(reader);
    const ValueId tapped = new_value(node.graph);
    add_tap(node.graph, value, tapped, reader);
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      if (node.inputs[input] == value) builder_.set_input(reader, input, tapped);
    }
  }

  void tap_value(ValueId value) {
    const GraphId graph = model_.value(value).graph;
    const NodeId producer = model_.value(value).producer;
    if (!producer) return add_tap(graph, value, new_value(graph), {});
    const std::vector<ValueId> outputs = model_.node(producer).outputs;
    const ValueId computed = new_value(graph);
    builder_.set_output(producer, std::ranges::find(outputs, value) - outputs.begin(), computed);
    const NodeId before = next_[producer];
    add_tap(graph, computed, value, before);
    // A second tap on this value goes behind the first.
    next_[model_.value(value).producer] = before;
  }

  ModelBuilder& builder_;
  const Model& model_;
  std::unordered_map<NodeId, NodeId> next_;
  size_t index_ = 0;
  bool keeps_values_ = false;
};

/// `imposed` in the type of `computed`, or null if it cannot stand in for that.
TensorPtr as_stand_in(const TensorPtr& imposed, const Tensor& computed) {
  if (imposed->dims.size() != computed.dims.size()) return nullptr;
  if (!is_floating(computed.type)) return imposed->type == computed.type ? imposed : nullptr;
  if (imposed->dims != computed.dims || !is_floating(imposed->type)) return nullptr;
  if (imposed->type == computed.type) return imposed;
  return is_float_sized(computed.type) ? converted(imposed, computed.type) : nullptr;
}

void add_figures(const Tensor& computed, const Tensor* imposed, TapResult& result) {
  const Buffer<float> own(std::min<uint64_t>(block_floats, computed.count()));
  const Buffer<float> given(own.span().size());
  for (uint64_t first = 0; first < computed.count(); first += block_floats) {
    const std::span block = own.span().first(std::min(block_floats, computed.count() - first));
    read_floats(computed, first, block);
    const Extent extent = kernels().extent(block);
    result.infinities += extent.infinities;
    if (extent.least <= extent.most)
      result.largest = std::max<double>({result.largest, -extent.least, extent.most});
    if (imposed == nullptr) continue;
    const std::span expected = given.span().first(block.size());
    read_floats(*imposed, first, expected);
    const Deviation deviation = kernels().deviation(expected, block);
    result.noise += deviation.squared_error;
    result.signal += deviation.squared_size;
    // A value that is no longer finite is all noise.
    const Extent before = kernels().extent(expected);
    if (extent.nans + extent.infinities > before.nans + before.infinities) result.noise = INFINITY;
  }
}

}  // namespace

std::vector<NodeId> random_nodes(const Model& model) {
  std::vector<NodeId> found;
  add_random_nodes(model, main_graph, found);
  for (const Function& function : model.functions()) add_random_nodes(model, function.body, found);
  return found;
}

Snapshot instrumented(const Snapshot& model, std::span<const Tap> taps,
                      std::span<const int> seeds) {
  const std::vector<NodeId> random = random_nodes(*model);
  if (taps.empty() && random.empty()) return model;
  ModelBuilder builder(*model);
  for (size_t i = 0; i < random.size(); ++i) {
    // The runtime's generator gives related numbers for seeds that are multiples of each other.
    const int64_t number = i < seeds.size() ? seeds[i] : static_cast<int64_t>(i) + 1;
    const int64_t seed = (number * 7'368'787 + 1'299'709) % 16'777'213;
    Node& node = builder.edit(random[i]);
    node.attributes.push_back(node.is("Dropout")
                                  ? integer_attribute("seed", seed)
                                  : real_attribute("seed", static_cast<float>(seed)));
  }
  if (!taps.empty()) {
    TapInserter inserter(builder);
    for (size_t index = 0; index < taps.size(); ++index) inserter.insert(taps[index], index);
  }
  return builder.snapshot();
}

TensorPtr pass_through_tap(const TensorPtr& computed, std::span<const TensorPtr> imposed,
                           bool keeps_values, TapResult& result) {
  const uint64_t hit = result.hits++;
  if (keeps_values) result.values.push_back(computed);
  const TensorPtr stand_in = hit < imposed.size() ? as_stand_in(imposed[hit], *computed) : nullptr;
  if (is_numeric(*computed)) {
    const bool is_comparable = stand_in && stand_in->dims == computed->dims;
    add_figures(*computed, is_comparable ? imposed[hit].get() : nullptr, result);
  }
  return stand_in ? stand_in : computed;
}

}  // namespace tare
