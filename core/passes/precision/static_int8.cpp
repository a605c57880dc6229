#include "core/passes/precision/static_int8.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/ir/operator_traits.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

bool is_one_of(const Node& node, std::initializer_list<std::string_view> op_types) {
  return node.is_standard() && std::ranges::count(op_types, node.op_type) > 0;
}

/// Its result is some of its first input's values, so it can run on levels as they are.
bool keeps_grid(const Node& node) {
  return node.outputs.size() == 1 &&
         is_one_of(node, {"MaxPool", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Flatten"});
}

/// ONNX Runtime has an integer kernel for it, from the grids of its inputs to another.
bool has_integer_kernel(const Node& node) {
  return is_one_of(
      node, {"Add", "Mul", "Concat", "AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid"});
}

ValueId behind_activation(const Model& model, ValueId value) {
  const Value& record = model.value(value);
  if (record.uses.size() != 1 || record.is_output() || record.uses[0].input != 0) return value;
  const Node& next = model.node(record.uses[0].node);
  return is_one_of(next, {"Relu", "Clip"}) && next.graph == record.graph ? next.output(0) : value;
}

/// By value index.
std::vector<bool> leading_to(const Model& model, const std::set<NodeId>& products) {
  std::vector<bool> leads(model.value_limit());
  const auto is_leading = [&](ValueId value) { return value && leads[value.index]; };
  const std::vector<NodeId> nodes = model.nodes(main_graph);
  for (const NodeId id : nodes | std::views::reverse) {
    const Node& node = model.node(id);
    if (has_trait(node, Trait::shape_query) ||
        (!products.contains(id) && std::ranges::none_of(node.outputs, is_leading)))
      continue;
    for (const ValueId input : node.inputs) {
      if (input) leads[input.index] = true;
    }
  }
  return leads;
}

TensorPtr tensor_of(ElementType type, Dims dims, std::vector<double> numbers) {
  return computed(type, std::move(dims),
                  [numbers = std::move(numbers)](uint64_t first, std::span<double> out) {
                    std::copy_n(&numbers[first], out.size(), out.begin());
                  });
}

/// A channel whose weights are next to nothing has so small a scale that its bias would overflow an
/// int32. Such a channel gets a larger one.
void make_room_for_bias(RoundedWeight& weight, std::span<const double> bias, double input_scale) {
  std::vector<double> scales = read_numbers(*weight.data.scales);
  std::vector<double> shares(scales.size(), 1);
  for (size_t channel = 0; channel < scales.size(); ++channel) {
    const double least = std::max(std::abs(bias[channel]) * 0x1p-30, 1e-30) / input_scale;
    if (scales[channel] < least) shares[channel] = std::exchange(scales[channel], least) / least;
  }
  if (std::ranges::min(shares) == 1) return;
  const TensorPtr levels = weight.data.levels.tensor;
  const uint64_t run =
      element_count(std::span(levels->dims).subspan(weight.grouping.axis + 1)).value_or(1);
  weight.data.scales = tensor_of(ElementType::float32, weight.data.scales->dims, scales);
  weight.data.levels.tensor =
      computed(ElementType::int8, levels->dims, [=](uint64_t first, std::span<double> out) {
        read_numbers(*levels, first, out);
        for (size_t i = 0; i < out.size(); ++i)
          out[i] = std::round(out[i] * shares[(first + i) / run % shares.size()]);
      });
}

}  // namespace

ValueId result_of(const Model& model, NodeId convolution) {
  return behind_activation(model, model.node(convolution).output(0));
}

bool may_round_result(const Model& model, NodeId convolution) {
  const ValueId result = result_of(model, convolution);
  if (model.value(result).is_output() || model.value(result).pinned) return false;
  std::set<ValueId> reached{result};
  for (std::vector<ValueId> waiting{result}; !waiting.empty();) {
    const Value& value = model.value(waiting.back());
    waiting.pop_back();
    for (const Use& use : value.uses) {
      const Node& reader = model.node(use.node);
      if (has_trait(reader, Trait::product | Trait::recurrent)) return true;
      for (const ValueId output : reader.outputs) {
        if (output && !has_trait(reader, Trait::shape_query) && reached.insert(output).second)
          waiting.push_back(output);
      }
    }
  }
  return false;
}

StaticValues::StaticValues(const Model& model, const std::set<NodeId>& products, bool is_signed)
    : is_signed_(is_signed) {
  const std::vector<bool> leads = leading_to(model, products);
  const auto is_whole = [&](ValueId value) { return whole_.contains(value); };
  for (const NodeId id : model.nodes(main_graph)) {
    const Node& node = model.node(id);
    if (products.contains(id)) {
      if (is_signed && node.is("Conv")) whole_.emplace(node.input(0), node.input(0));
      if (!is_whole(node.input(0))) for_products_[node.input(0)].push_back(id);
      if (!is_signed && node.is("Conv")) whole_.emplace(result_of(model, id), result_of(model, id));
    } else if (!is_signed && (keeps_grid(node) || has_integer_kernel(node))) {
      const ValueId result =
          keeps_grid(node) ? node.output(0) : behind_activation(model, node.output(0));
      if (!leads[result.index] || model.value(result).is_output()) continue;
      if (keeps_grid(node) && is_whole(node.input(0))) whole_[result] = whole_[node.input(0)];
      if (!keeps_grid(node) && std::ranges::all_of(node.inputs, is_whole)) whole_[result] = result;
    }
  }
  std::erase_if(for_products_, [&](const auto& entry) { return is_whole(entry.first); });
}

std::vector<ValueId> StaticValues::values() const {
  std::vector<ValueId> all;
  all.reserve(whole_.size() + for_products_.size());
  for (const auto& [value, source] : whole_) all.push_back(value);
  for (const auto& [value, readers] : for_products_) all.push_back(value);
  return all;
}

ActivationGrid StaticValues::grid_for(ValueId value, const ValueRanges& ranges) const {
  const auto shared = whole_.find(value);
  const auto range = ranges.find(shared == whole_.end() ? value : shared->second);
  return {range == ranges.end() ? ValueRange() : range->second, is_signed_};
}

uint64_t StaticValues::store_weight(Converter& converter, Rewrite& nodes,
                                    const QuantizedWeight& weight,
                                    const ValueRanges& ranges) const {
  const NodeId id = weight.role.readers[0].node;
  const Node product = converter.model.node(id);
  QuantizedWeight stored = weight;
  const Dims channels = stored.rounded.data.scales->dims;
  const TensorPtr old_bias = constant_tensor(converter.model, product.input(2));
  std::vector<double> bias = old_bias ? read_numbers(*old_bias) : std::vector<double>(channels[0]);
  for (size_t channel = 0; channel < weight.rounded.shifts.size(); ++channel)
    bias[channel] += weight.rounded.shifts[channel];
  const float input_scale = grid_for(product.input(0), ranges).scale;
  if (!is_signed_) make_room_for_bias(stored.rounded, bias, input_scale);
  const uint64_t bytes = store_dequantized(converter, nodes, stored);
  if (product.is("MatMul")) return bytes;

  const auto add = [&](const char* suffix, ElementType type, const std::vector<double>& numbers) {
    return converter.add_beside(nodes, weight.role.weight, suffix,
                                tensor_of(type, channels, numbers));
  };
  if (is_signed_) {
    nodes.set_input(id, 2, add("bias", ElementType::float32, bias));
    return bytes;
  }
  std::vector<double> scales = read_numbers(*stored.rounded.data.scales);
  for (size_t channel = 0; channel < scales.size(); ++channel) {
    scales[channel] = static_cast<float>(scales[channel]) * input_scale;
    bias[channel] = std::round(bias[channel] / scales[channel]);
  }
  nodes.set_input(id, 2,
                  nodes.add("DequantizeLinear",
                            {add("bias", ElementType::int32, bias),
                             add("bias_scale", ElementType::float32, scales)},
                            {integer_attribute("axis", 0)}));
  return bytes;
}

void StaticValues::round_values(Converter& converter, const ValueRanges& ranges) const {
  const Model& model = converter.model;
  std::map<NodeId, size_t> places;
  for (const NodeId id : model.nodes(main_graph)) places.emplace(id, places.size());
  for (const ValueId value : values()) {
    std::vector<Use> uses = model.value(value).uses;
    const auto only = for_products_.find(value);
    std::erase_if(uses, [&](const Use& use) {
      return !places.contains(use.node) || converter.is_kept(use.node) ||
             (only != for_products_.end() && std::ranges::count(only->second, use.node) == 0);
    });
    if (uses.empty() || !ranges.contains(value)) continue;
    const NodeId first = std::ranges::min(uses, {}, [&](Use use) { return places[use.node]; }).node;
    const ActivationGrid grid = grid_for(value, ranges);
    Rewrite rewrite(converter.rewriter, first, "rounds a value to 8 bits");
    const ValueId scale = rewrite.constant(tensor_of(ElementType::float32, {}, {grid.scale}));
    const ValueId zero = rewrite.constant(
        tensor_of(is_signed_ ? ElementType::int8 : ElementType::uint8, {}, {grid.zero}));
    const ValueId levels = rewrite.add("QuantizeLinear", {value, scale, zero});
    const ValueId rounded = rewrite.add("DequantizeLinear", {levels, scale, zero});
    for (const Use& use : uses) converter.editor.set_input(use.node, use.input, rounded);
    rewrite.commit(Growth::any);
  }
}

}  // namespace tare
