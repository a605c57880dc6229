#include "core/passes/precision/forms.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/ir/operator_traits.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/transposition.h"

namespace tare {
namespace {

TensorPtr filled(ElementType type, const Dims& dims, double value) {
  return computed(type, dims, [value](uint64_t /*first*/, std::span<double> out) {
    std::ranges::fill(out, value);
  });
}

TensorPtr with_dims(const TensorPtr& tensor, Dims dims) {
  return make_tensor(tensor->type, std::move(dims), tensor->data);
}

/// For each byte that packed_blocks() can give, its two levels.
TensorPtr level_pairs() {
  return computed(ElementType::int8, {256, 2}, [](uint64_t first, std::span<double> out) {
    for (uint64_t index = first; double& level : out) {
      level = static_cast<double>((index / 2) >> (index % 2 * 4) & 15) - 8;
      ++index;
    }
  });
}

/// ONNX Runtime's optimizer fails on a dequantized weight whose Transpose has no `perm`.
void state_permutations(Converter& converter, const WeightRole& role) {
  std::vector<int64_t> reversed(role.weight.tensor->dims.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  for (const NodeId view : role.views) {
    const Node& node = converter.model.node(view);
    if (node.is("Transpose") && !node.attribute("perm"))
      converter.editor.set_attribute(view, integers_attribute("perm", reversed));
  }
}

/// Calls `replace` for each reader, with the insertion point before it.
void replace_readers(Converter& converter, Rewrite& nodes, const WeightRole& role,
                     const std::function<const char*(const Node&, const WeightReader&)>& replace) {
  for (const WeightReader& reader : role.readers) {
    nodes.insert_before(reader.node);
    nodes.name_after(reader.node);
    const Node old = converter.model.node(reader.node);
    converter.editor.record(Change::Action::changed, reader.node, replace(old, reader));
  }
  for (const NodeId view : role.views | std::views::reverse) {
    converter.editor.record(Change::Action::removed, view, left_over_reason);
    nodes.remove(view);
  }
  converter.editor.record(Change::Action::removed, role.weight.value,
                          "its readers take the quantized form");
}

void multiply_in_integers(Rewrite& nodes, const Node& old, ValueId levels, ValueId scales,
                          bool is_signed) {
  const std::vector<ValueId> input =
      nodes.add({.op_type = "DynamicQuantizeLinear", .inputs = {old.input(0)}}, 3);
  const ValueId zero = nodes.constant(is_signed ? filled(ElementType::int8, {}, 0)
                                                : filled(ElementType::uint8, {}, unsigned_zero));
  const ValueId sums = nodes.add("MatMulInteger", {input[0], levels, input[2], zero});
  const ValueId floats = nodes.cast(sums, ElementType::int32, ElementType::float32);
  const ValueId scale = nodes.add("Mul", {input[1], scales});
  finish_reader(nodes, old, {.op_type = "Mul", .inputs = {floats, scale}});
}

void look_up_integers(Rewrite& nodes, const Node& old, int64_t opset, ValueId levels,
                      ValueId scales) {
  const ValueId indices = old.input(1);
  const ValueId rows = nodes.add("Gather", {levels, indices});
  const ValueId shifted = nodes.cast(rows, ElementType::uint8, ElementType::float32);
  const ValueId floats =
      nodes.add("Sub", {shifted, nodes.constant(filled(ElementType::float32, {}, unsigned_zero))});
  const ValueId row_scales = nodes.add("Gather", {scales, indices});
  const ValueId column =
      opset >= 13 ? nodes.add("Unsqueeze", {row_scales, nodes.integers({-1})})
                  : nodes.add("Unsqueeze", {row_scales}, {integers_attribute("axes", {-1})});
  finish_reader(nodes, old, {.op_type = "Mul", .inputs = {floats, column}});
}

}  // namespace

uint64_t store_folded(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
  const StoredWeight& source = weight.role.weight;
  const bool has_blocks = weight.scheme.block > 0;
  const RoundedWeight rounded = has_blocks ? weight.rounded.with_blocks_along(1) : weight.rounded;
  TensorPtr stored = rounded.data.levels.tensor;
  Dims broadcast(stored->dims.size() - rounded.grouping.axis, 1);
  broadcast[0] = rounded.data.scales->dims[0];
  if (has_blocks) {
    stored = packed_blocks(stored, weight.scheme.block);
    broadcast = {stored->dims[0], stored->dims[1], 1, 1};
  }
  ValueId levels = converter.add_beside(nodes, source, has_blocks ? "int4" : "int8", stored);
  // Few runtimes can cast ONNX's int4, so each byte looks up its two levels.
  if (has_blocks)
    levels = nodes.add("Gather", {nodes.constant(level_pairs()),
                                  nodes.cast(levels, ElementType::uint8, ElementType::int32)});
  const TensorPtr& scales = rounded.data.scales;
  const ValueId steps = converter.add_beside(nodes, source, "scale", with_dims(scales, broadcast));
  // ONNX Runtime's CPU provider folds no arithmetic in float16.
  ValueId floats = nodes.add("Mul", {nodes.cast(levels, ElementType::int8, ElementType::float32),
                                     nodes.cast(steps, scales->type, ElementType::float32)});
  if (has_blocks) {
    const bool is_turned = WeightMatrix(weight.role).summed_axis == 0;
    floats =
        nodes.add("Reshape", {floats, nodes.integers(is_turned ? rounded.data.levels.tensor->dims
                                                               : source.tensor->dims)});
    if (is_turned) floats = nodes.add("Transpose", {floats}, {integers_attribute("perm", {1, 0})});
  }
  nodes.replace(source.value, nodes.cast(floats, ElementType::float32, source.tensor->type));
  return stored->bytes() + scales->bytes();
}

uint64_t store_dequantized(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
  const StoredWeight& source = weight.role.weight;
  const RoundedWeight rounded = weight.scheme.form == Scheme::Form::blocked
                                    ? weight.rounded.with_blocks_along(0)
                                    : weight.rounded;
  const auto& [levels, scales, zero_points] = rounded.data;
  const TensorPtr stored = weight.scheme.bits == 4 ? packed_int4(levels.tensor) : levels.tensor;
  Node node{.op_type = "DequantizeLinear",
            .inputs = {converter.add_beside(nodes, source, type_name(stored->type), stored),
                       nodes.cast(converter.add_beside(nodes, source, "scale", scales),
                                  scales->type, source.tensor->type)},
            .attributes = {integer_attribute("axis", static_cast<int64_t>(rounded.grouping.axis))}};
  uint64_t bytes = stored->bytes() + scales->bytes();
  if (weight.scheme.block > 0) {
    node.attributes.push_back(
        integer_attribute("block_size", static_cast<int64_t>(weight.scheme.block)));
  } else {
    // Without them, ONNX Runtime's optimizer takes a transposed weight for uint8, and the model
    // does not load.
    node.inputs.push_back(converter.zeros(nodes, source.value, scales->dims[0]));
  }
  if (zero_points) {
    node.inputs.push_back(converter.add_beside(nodes, source, "zero", packed_int4(zero_points)));
    bytes += zero_points->bytes() / 2;
  }
  nodes.replace(source.value, nodes.add(std::move(node))[0]);
  state_permutations(converter, weight.role);
  return bytes;
}

uint64_t store_for_nbits(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
  const StoredWeight& source = weight.role.weight;
  const Quantized data = weight.rounded.with_blocks_along(1).data;
  const int bits = weight.scheme.bits;
  const auto block = static_cast<int64_t>(weight.scheme.block);
  const int64_t channels = data.levels.tensor->dims[0];
  const int64_t length = data.levels.tensor->dims[1];
  const TensorPtr blocks =
      bits == 4 ? packed_blocks(data.levels.tensor, block)
                : with_dims(unsigned_levels(data.levels.tensor), {channels, length / block, block});
  const ValueId packed = converter.add_beside(nodes, source, bits == 4 ? "int4" : "int8", blocks);
  const ValueId stored_scales = converter.add_beside(nodes, source, "scale", data.scales);
  uint64_t bytes = blocks->bytes() + data.scales->bytes();
  ValueId zero_points;
  if (data.zero_points) {
    const TensorPtr pairs = packed_blocks(data.zero_points, 2);
    zero_points =
        converter.add_beside(nodes, source, "zero", with_dims(pairs, {channels, pairs->dims[1]}));
    bytes += pairs->bytes();
  }
  replace_readers(converter, nodes, weight.role, [&](const Node& old, const WeightReader& reader) {
    // The runtime folds this Cast on loading.
    const ValueId scales = nodes.cast(stored_scales, data.scales->type, source.tensor->type);
    Node node{
        .attributes = {integer_attribute("bits", bits), integer_attribute("block_size", block)},
        .domain = runtime_domain};
    if (reader.is_lookup()) {
      node.op_type = "GatherBlockQuantized";
      node.inputs = {nodes.add("Reshape", {packed, nodes.integers({channels, length * bits / 8})}),
                     old.input(1), scales};
    } else {
      node.op_type = "MatMulNBits";
      node.inputs = {old.input(0), packed, scales};
      node.attributes.push_back(integer_attribute("K", length));
      node.attributes.push_back(integer_attribute("N", channels));
      // It then multiplies in integers, which is several times as fast on a few tokens.
      if (weight.scheme.form == Scheme::Form::nbits)
        node.attributes.push_back(integer_attribute("accuracy_level", 4));
    }
    if (zero_points) node.inputs.push_back(zero_points);
    finish_reader(nodes, old, std::move(node));
    return bits == 4 ? "reads four-bit weights" : "reads eight-bit weights";
  });
  return bytes;
}

uint64_t store_for_integers(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
  const Quantized& data = weight.rounded.data;
  // Levels beyond seven bits saturate on some processors unless they are unsigned; see GridKind.
  const bool is_signed = weight.scheme.form == Scheme::Form::signed_dynamic;
  TensorPtr stored = is_signed ? data.levels.tensor : unsigned_levels(data.levels.tensor);
  bool is_by_channel = weight.rounded.grouping.axis == 0;
  if (is_signed && std::exchange(is_by_channel, false)) stored = transposed(stored);
  const StoredWeight& source = weight.role.weight;
  const ValueId levels = converter.add_beside(nodes, source, type_name(stored->type), stored);
  const ValueId scales = converter.add_beside(nodes, source, "scale", data.scales);
  const int64_t opset = opset_version(converter.model, main_graph).value_or(0);
  replace_readers(converter, nodes, weight.role, [&](const Node& old, const WeightReader& reader) {
    if (reader.is_lookup()) {
      look_up_integers(nodes, old, opset, levels, scales);
      return "widens only the rows that it looks up";
    }
    multiply_in_integers(nodes, old, is_by_channel ? nodes.add("Transpose", {levels}) : levels,
                         scales, is_signed);
    return "multiplies in integers";
  });
  return stored->bytes() + data.scales->bytes();
}

}  // namespace tare
