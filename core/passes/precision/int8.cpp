// Before: y = MatMul(x, w)
// After:  y = MatMul(x, Cast(w_int8) * w_scale), or MatMulNBits in a decoder; or, on request,
//         y = MatMul(x, DequantizeLinear(w_int8, w_scale)); or, dynamic,
//         q, s, z = DynamicQuantizeLinear(x)
//         y = Cast(MatMulInteger(q, w_uint8, z, 128)) * (s * w_scale)
// The dynamic form's weights are unsigned because, on x86 without VNNI, ONNX Runtime sums pairs of
// uint8 × int8 products in 16 bits, where they saturate.

#include <array>

#include "core/measure/decoder.h"
#include "core/passes/precision/nbits.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/lazy_tensors.h"

namespace tare {
namespace {

enum class Int8Form : uint8_t { automatic, dequantize, dynamic };

constexpr Option<Int8Form> int8_form{
    {.name = "form",
     .summary =
         "\"auto\" chooses for each weight, by the target. \"dequantize\" widens it on every run; "
         "\"dynamic\" multiplies in integers, which saves run-time memory too and loses more",
     .default_value = "auto",
     .choices = "auto,dequantize,dynamic"}};
constexpr std::array<PassOption, 2> int8_options{int8_form, keep_option};

ValueId zero_level(Rewrite& nodes, ElementType type) {
  const auto fill = [](uint64_t /*first*/, std::span<double> out) { out[0] = unsigned_zero; };
  return nodes.constant(computed(type, {}, fill));
}

void multiply_in_integers(Rewrite& nodes, const Node& old, const WeightReader& reader,
                          ValueId levels, ValueId scales) {
  if (reader.channel_axis == 0) levels = nodes.add("Transpose", {levels});
  const std::vector<ValueId> input =
      nodes.add({.op_type = "DynamicQuantizeLinear", .inputs = {old.input(0)}}, 3);
  const ValueId sums = nodes.add(
      "MatMulInteger", {input[0], levels, input[2], zero_level(nodes, ElementType::uint8)});
  const ValueId floats = nodes.cast(sums, ElementType::int32, ElementType::float32);
  const ValueId scale = nodes.add("Mul", {input[1], scales});
  finish_reader(nodes, old, {.op_type = "Mul", .inputs = {floats, scale}});
}

void look_up_integers(Rewrite& nodes, const Node& old, int64_t opset, ValueId levels,
                      ValueId scales) {
  const ValueId indices = old.input(1);
  const ValueId rows = nodes.add("Gather", {levels, indices});
  const ValueId shifted = nodes.cast(rows, ElementType::uint8, ElementType::float32);
  const ValueId floats = nodes.add("Sub", {shifted, zero_level(nodes, ElementType::float32)});
  const ValueId row_scales = nodes.add("Gather", {scales, indices});
  const ValueId column =
      opset >= 13 ? nodes.add("Unsqueeze", {row_scales, nodes.integers({-1})})
                  : nodes.add("Unsqueeze", {row_scales}, {integers_attribute("axes", {-1})});
  finish_reader(nodes, old, {.op_type = "Mul", .inputs = {floats, column}});
}

bool fits_dynamic(const WeightRole& role, uint64_t /*block*/) {
  // A longer sum of inputs times levels could overflow an int32.
  constexpr int64_t longest_sum = INT32_MAX / (255 * 127);
  const bool is_table = role.readers.back().kind == WeightReader::Kind::table;
  return role.weight.tensor->type == ElementType::float32 &&
         role.weight.tensor->dims[role.readers[0].summed_axis] <= longest_sum &&
         (!is_table || role.readers[0].channel_axis == 0);
}

uint64_t apply_dynamic(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight) {
  const Quantized& data = weight.data;
  const ValueId levels =
      converter.add_beside(nodes, weight.role.weight, "uint8", unsigned_levels(data.levels.tensor));
  const ValueId scales = converter.add_beside(nodes, weight.role.weight, "scale", data.scales);
  for (const WeightReader& reader : weight.role.readers) {
    const Node old = converter.model.node(reader.node);
    const bool is_table = reader.kind == WeightReader::Kind::table;
    nodes.insert_before(reader.node);
    nodes.name_after(reader.node);
    converter.editor.record(
        Change::Action::changed, reader.node,
        is_table ? "widens only the rows that it looks up" : "multiplies in integers");
    if (is_table) {
      look_up_integers(nodes, old, opset_version(converter.model, main_graph).value_or(0), levels,
                       scales);
    } else {
      multiply_in_integers(nodes, old, reader, levels, scales);
    }
  }
  return data.levels.tensor->bytes() + data.scales->bytes();
}

bool is_only_looked_up(const WeightRole& role, uint64_t block) {
  return role.readers[0].is_lookup() && fits_dynamic(role, block);
}

/// MatMulNBits gains only on a few rows at a time, and is slower than floats on many.
bool runs_token_by_token(const Model& model) {
  const std::optional<Decoder> decoder = Decoder::find(std::make_shared<const Model>(model));
  return decoder && decoder->has_cache();
}

void run_int8(const PassContext& context) {
  QuantizationScheme scheme{ElementType::int8};
  if (context.options[int8_form] == Int8Form::dynamic) {
    scheme.direct = {{"dynamic int8", 11, fits_dynamic, apply_dynamic,
                      "Dynamic int8 saves run-time memory too. It also rounds each product's input "
                      "as the model runs, which the errors of the weights do not show."}};
  } else if (context.options[int8_form] == Int8Form::automatic) {
    scheme.folds = true;
    scheme.direct = {{"a lookup of integers", 7, is_only_looked_up, apply_dynamic}};
    if (context.target.has_runtime_operators && runs_token_by_token(context.model))
      scheme.direct.push_back(fast_nbits_form());
  }
  quantize_weights(context, scheme);
}

}  // namespace

extern const Pass int8_pass{
    .name = "int8",
    .summary = "Quantize matrices, convolutions and tables to 8 bits",
    .fidelity = Fidelity::lossy,
    .run = run_int8,
    .options = int8_options,
    .may_grow = true,
    .stage = Stage::precision,
    .max_error = 0.1,
};

}  // namespace tare
