#include "core/analysis/structure/plumbing.h"

#include <algorithm>

#include "core/analysis/structure/layers.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

/// More values than this were learned. Counted in values, so that quantizing changes nothing.
constexpr uint64_t most_constant_values = 256;

bool is_index_type(ElementType type) {
  return type == ElementType::int64 || type == ElementType::int32 || type == ElementType::boolean;
}

uint64_t stored_values(const Model& model, ValueId weight) {
  return weight ? stored_tensor(model, weight)->count() : 0;
}

/// The node of `graph` that is this one or runs it. Empty for a node of a training graph.
NodeId node_within(const Model& model, GraphId graph, NodeId node) {
  while (node && model.node(node).graph != graph) node = model.graph(model.node(node).graph).owner;
  return node;
}

bool has_stored_parameters(const Model& model, const Node& node) {
  return node.input(0) && node.outputs.size() == 1 && node.output(0) &&
         std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                     [&](ValueId input) { return !input || is_weight(model, input); });
}

ElementType quantized_type(const Model& model, const Node& quantize) {
  if (quantize.input(2)) return known_type(model, quantize.input(2))->element;
  const Attribute* stated = quantize.attribute("output_dtype");
  const int64_t code = stated && !stated->integers.empty() ? stated->integers[0] : 0;
  return code != 0 ? static_cast<ElementType>(code) : ElementType::uint8;
}

}  // namespace

Plumbing::Plumbing(const Model& model, const Progress& progress)
    : bases_(model.value_limit(), Basis::data),
      weights_(model.value_limit()),
      node_bases_(model.node_limit(), Basis::data),
      roles_(model.node_limit()),
      positions_(model.node_limit()),
      bundle_of_(model.node_limit()),
      bundles_(model.graph_limit()) {
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    if (input.value && (is_index_type(known_type(model, input.value)->element) ||
                        model.value(input.value).name.ends_with("mask"))) {
      bases_[input.value.index] = Basis::indices;
    }
  }
  for (ValueId weight : weights(model)) {
    bases_[weight.index] = Basis::constants;
    if (stored_tensor(model, weight)) weights_[weight.index] = weight;
  }
  for (GraphId graph : model.graphs()) {
    std::vector<NodeId> nodes = model.nodes(graph);
    std::erase_if(nodes, [&](NodeId node) { return is_weight_node(model, node); });
    find_bases(model, nodes, progress);
    for (NodeId node : nodes) find_pair(model, node);
    find_served(model, graph, nodes, progress);
  }
}

bool Plumbing::reads_real_weight(const Model& model, const Node& node) const {
  return std::ranges::any_of(node.inputs, [&](ValueId input) {
    if (!weight_behind(input)) return false;
    const TensorPtr tensor = stored_tensor(model, weight_behind(input));
    const bool is_table =
        input == node.input(0) && tensor->dims.size() == 2 && name_suggests(node, Trait::gather);
    return !is_index_type(tensor->type) && (is_table || tensor->count() > most_constant_values);
  });
}

Plumbing::Basis Plumbing::basis_of(const Model& model, const Node& node) const {
  Basis basis = Basis::constants;
  for (ValueId input : node.inputs) {
    if (input) basis = std::max(basis, bases_[input.index]);
    // Its second input gives only a type.
    if (node.is("CastLike")) break;
  }
  if (has_trait(node, Trait::shape_query)) return std::min(basis, Basis::shapes);
  if (basis == Basis::data) return basis;
  const bool is_known = node.is_standard() || has_trait(node, Trait::quantization);
  if (!is_known || has_trait(node, Trait::random) || !node.subgraphs().empty()) return Basis::data;
  if (basis == Basis::constants) return basis;
  if (reads_real_weight(model, node)) return Basis::data;
  // Waves over a range encode positions, which is more than arithmetic on a shape.
  return node.is("Sin") || node.is("Cos") ? Basis::indices : basis;
}

void Plumbing::find_bases(const Model& model, const std::vector<NodeId>& nodes,
                          const Progress& progress) {
  uint32_t position = 0;
  for (NodeId id : nodes) {
    progress.check();
    const Node& node = model.node(id);
    positions_[id.index] = position++;
    const Basis basis = node_bases_[id.index] = basis_of(model, node);
    ValueId largest;
    if (basis == Basis::constants && !has_trait(node, Trait::shape_query)) {
      for (ValueId input : node.inputs) {
        if (stored_values(model, weight_behind(input)) > stored_values(model, largest)) {
          largest = weight_behind(input);
        }
      }
    }
    for (ValueId output : node.outputs) {
      if (!output) continue;
      bases_[output.index] = basis;
      weights_[output.index] = largest;
    }
  }
}

void Plumbing::find_pair(const Model& model, NodeId id) {
  const Node& node = model.node(id);
  if (node.op_type != "QuantizeLinear" || !has_stored_parameters(model, node)) return;
  if (bases_[node.input(0).index] < Basis::indices) return;
  const NodeId source = model.value(node.input(0)).producer;
  const Value& quantized = model.value(node.output(0));
  if (is_bundled(source) || quantized.is_output() || quantized.uses.empty()) return;
  const auto is_plain = [&](const Node& half) {
    return has_trait(half, Trait::quantization) && half.subgraphs().empty();
  };
  const auto restores = [&](const Use& use) {
    const Node& reader = model.node(use.node);
    return reader.op_type == "DequantizeLinear" && reader.graph == node.graph && is_plain(reader) &&
           has_stored_parameters(model, reader) && model.value(reader.output(0)).is_used();
  };
  if (!is_plain(node) || !std::ranges::all_of(quantized.uses, restores)) return;

  Bundle pair{Role::pair, {}, {}, readers(model, node.output(0))};
  if (source && model.node(source).graph == node.graph) pair.host = source;
  pair.value = model.node(pair.nodes.front()).output(0);
  pair.nodes.push_back(id);
  std::ranges::sort(pair.nodes, {}, [&](NodeId half) { return positions_[half.index]; });
  for (NodeId half : pair.nodes) roles_[half.index] = Role::pair;
  bundles_[node.graph.index].push_back(std::move(pair));
}

/// From the end, so that each node's readers have their roles already.
void Plumbing::find_served(const Model& model, GraphId graph, const std::vector<NodeId>& nodes,
                           const Progress& progress) {
  std::vector<Bundle>& bundles = bundles_[graph.index];
  const auto host_of = [&](NodeId reader) {
    return role(reader) == Role::side ? bundles[bundle_of_[reader.index]].host : reader;
  };
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    progress.check();
    const Basis basis = node_bases_[id->index];
    if (basis == Basis::data || is_bundled(*id)) continue;
    const Basis least_served = basis == Basis::indices ? Basis::data : Basis::indices;
    NodeId first;
    ValueId given;
    bool is_returned = false;
    for (ValueId output : model.node(*id).outputs) {
      if (!output) continue;
      is_returned |= model.value(output).is_output();
      for (const Use& use : model.value(output).uses) {
        const NodeId reader = node_within(model, graph, use.node);
        if (!reader) continue;
        if (role(reader) == Role::work && node_bases_[reader.index] < least_served) continue;
        if (first && positions_[host_of(first).index] <= positions_[host_of(reader).index])
          continue;
        first = reader;
        given = output;
      }
    }
    if (!first || is_returned) continue;
    if (basis == Basis::indices) {
      roles_[id->index] = Role::preparation;
    } else if (role(first) != Role::pair) {
      if (role(first) != Role::side) bundles.push_back({Role::side, first, given});
      bundle_of_[id->index] = role(first) == Role::side ? bundle_of_[first.index]
                                                        : static_cast<uint32_t>(bundles.size() - 1);
      roles_[id->index] = Role::side;
    }
  }
  for (NodeId id : nodes) {
    if (role(id) == Role::side) bundles[bundle_of_[id.index]].nodes.push_back(id);
  }
}

ValueId Plumbing::before_pair(const Model& model, ValueId value) const {
  while (value && role(model.value(value).producer) == Role::pair) {
    value = model.node(model.value(value).producer).input(0);
  }
  return value;
}

ElementType Plumbing::packed_type(const Model& model, ValueId value) const {
  const NodeId producer = model.value(value).producer;
  const bool dequantizes = producer && model.node(producer).op_type == "DequantizeLinear" &&
                           model.node(producer).input(0);
  if (dequantizes) {
    const NodeId before = model.value(model.node(producer).input(0)).producer;
    if (before && model.node(before).op_type == "QuantizeLinear") {
      return quantized_type(model, model.node(before));
    }
  }
  if (!weight_behind(value)) return ElementType::undefined;
  const ElementType stored = stored_tensor(model, weight_behind(value))->type;
  const bool is_wide =
      is_index_type(stored) || stored == ElementType::float32 || stored == ElementType::float64;
  return is_wide && !dequantizes ? ElementType::undefined : stored;
}

}  // namespace tare
