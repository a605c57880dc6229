#include "core/passes/precision/nbits.h"

#include "core/ir/operator_traits.h"
#include "core/tensor/transposition.h"

namespace tare {
namespace {

bool fills_its_blocks(const WeightRole& role, uint64_t block) {
  return role.weight.tensor->dims[role.readers[0].summed_axis] % block == 0;
}

bool fits_padded(const WeightRole& role, uint64_t block) {
  // Rows are padded to whole blocks, which a lookup would return and a short row would not repay.
  const auto length = static_cast<uint64_t>(role.weight.tensor->dims[role.readers[0].summed_axis]);
  return fills_its_blocks(role, block) || (!role.readers.back().is_lookup() && length > block);
}

uint64_t apply_nbits(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight,
                     bool in_integers) {
  const auto by_channel = [&](const TensorPtr& matrix) {
    return weight.grouping.axis == 0 ? transposed(matrix) : matrix;
  };
  const StoredWeight& source = weight.role.weight;
  const int bits = bit_width(weight.type);
  const auto block = static_cast<int64_t>(weight.grouping.block);
  const TensorPtr levels = by_channel(weight.data.levels.tensor);
  const int64_t channels = levels->dims[0];
  const int64_t length = levels->dims[1];
  const TensorPtr blocks = bits == 4
                               ? packed_blocks(levels, block)
                               : make_tensor(ElementType::uint8, {channels, length / block, block},
                                             unsigned_levels(levels)->data);
  const ValueId packed = converter.add_beside(nodes, source, type_name(weight.type), blocks);
  const ValueId stored_scales =
      converter.add_beside(nodes, source, "scale", by_channel(weight.data.scales));
  uint64_t bytes = blocks->bytes() + weight.data.scales->bytes();
  ValueId zero_points;
  if (weight.data.zero_points) {
    const TensorPtr pairs = packed_blocks(by_channel(weight.data.zero_points), 2);
    zero_points = converter.add_beside(
        nodes, source, "zero",
        make_tensor(ElementType::uint8, {channels, pairs->dims[1]}, pairs->data));
    bytes += pairs->bytes();
  }

  for (const WeightReader& reader : weight.role.readers) {
    const Node old = converter.model.node(reader.node);
    nodes.insert_before(reader.node);
    nodes.name_after(reader.node);
    converter.editor.record(Change::Action::changed, reader.node,
                            bits == 4 ? "reads four-bit weights" : "reads eight-bit weights");
    // The runtime folds this Cast on loading.
    const ValueId scales = nodes.cast(stored_scales, weight.data.scales->type, source.tensor->type);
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
      if (in_integers) node.attributes.push_back(integer_attribute("accuracy_level", 4));
    }
    if (zero_points) node.inputs.push_back(zero_points);
    finish_reader(nodes, old, std::move(node));
  }
  return bytes;
}

constexpr const char* nbits_note =
    "MatMulNBits saves run-time memory too. The model now needs ONNX Runtime.";

}  // namespace

DirectForm plain_nbits_form() {
  return {"MatMulNBits", 7, fits_padded,
          [](Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
            return apply_nbits(converter, nodes, weight, false);
          },
          nbits_note};
}

DirectForm fast_nbits_form() {
  return {"MatMulNBits",
          7,
          fills_its_blocks,
          [](Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
            return apply_nbits(converter, nodes, weight, true);
          },
          nbits_note,
          true};
}

}  // namespace tare
