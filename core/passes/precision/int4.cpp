// Before: y = MatMul(x, w)
// After:  y = MatMul(x, DequantizeLinear<block_size = 32>(w_int4, w_scale)); or, for ONNX Runtime,
//         y = com.microsoft.MatMulNBits(x, w_int4, w_scale)

#include <algorithm>
#include <array>

#include "core/ir/operator_traits.h"
#include "core/passes/precision/quantizing.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/transposition.h"

namespace tare {
namespace {

enum class Int4Form : uint8_t { dequantize, nbits };

constexpr Option<uint64_t> int4_block{
    {.name = "block",
     .summary = "How many values share a scale; fewer lose less, and save less",
     .default_value = "32",
     .choices = "16,32,64,128,256"}};
constexpr Option<Int4Form> int4_form{
    {.name = "form",
     .summary = "\"dequantize\" is standard ONNX, and saves file size only; \"nbits\" uses ONNX "
                "Runtime's MatMulNBits, which saves run-time memory too and runs nowhere else",
     .default_value = "dequantize",
     .choices = "dequantize,nbits"}};
constexpr std::array<PassOption, 3> int4_options{int4_block, int4_form, keep_option};

bool fits_nbits(const QuantizedWeight& weight) {
  const WeightRole& role = weight.role;
  const auto length = static_cast<uint64_t>(role.weight.tensor->dims[weight.grouping.axis]);
  // Rows are padded to whole blocks, which a lookup would return and a short row would not repay.
  return length % weight.grouping.block == 0 ||
         (role.readers.back().kind != WeightReader::Kind::table && length > weight.grouping.block);
}

uint64_t apply_nbits(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
  const auto by_channel = [&](const TensorPtr& matrix) {
    return weight.grouping.axis == 0 ? transposed(matrix) : matrix;
  };
  const TensorPtr levels = by_channel(weight.data.levels.tensor);
  const TensorPtr blocks = packed_blocks(levels, weight.grouping.block);
  const ValueId packed = converter.add_beside(nodes, weight.role.weight, "int4", blocks);
  const ValueId scales =
      converter.add_beside(nodes, weight.role.weight, "scale", by_channel(weight.data.scales));
  for (const WeightReader& reader : weight.role.readers) {
    const Node old = converter.model.node(reader.node);
    nodes.insert_before(reader.node);
    nodes.name_after(reader.node);
    converter.editor.record(Change::Action::changed, reader.node, "reads four-bit weights");
    Node node{.attributes = {integer_attribute("bits", 4),
                             integer_attribute("block_size",
                                               static_cast<int64_t>(weight.grouping.block))},
              .domain = runtime_domain};
    if (reader.kind == WeightReader::Kind::table) {
      const ValueId shape = nodes.integers({levels->dims[0], levels->dims[1] / 2});
      node.op_type = "GatherBlockQuantized";
      node.inputs = {nodes.add("Reshape", {packed, shape}), old.input(1), scales};
    } else {
      node.op_type = "MatMulNBits";
      node.inputs = {old.input(0), packed, scales};
      node.attributes.push_back(integer_attribute("K", levels->dims[1]));
      node.attributes.push_back(integer_attribute("N", levels->dims[0]));
    }
    finish_reader(nodes, old, std::move(node));
  }
  return blocks->bytes() + weight.data.scales->bytes();
}

void run_int4(const PassContext& context) {
  QuantizationScheme scheme{ElementType::int4, context.options[int4_block]};
  if (context.options[int4_form] == Int4Form::nbits) {
    scheme.direct = {"MatMulNBits", 7, fits_nbits, apply_nbits,
                     "MatMulNBits saves run-time memory too. The model now needs ONNX Runtime."};
  }
  quantize_weights(context, scheme);
}

}  // namespace

extern const Pass int4_pass{
    .name = "int4",
    .summary = "Quantize matrices, convolutions and tables to 4 bits, with a scale for each block",
    .fidelity = Fidelity::lossy,
    .run = run_int4,
    .options = int4_options,
    .may_grow = true,
    .stage = Stage::precision,
};

}  // namespace tare
