#include "core/analysis/structure/quantized_graphs.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

/// One bit for each input that is a scale or a zero point.
using ParameterInputs = uint64_t;

constexpr ParameterInputs inputs_at(std::initializer_list<int> indices) {
  ParameterInputs bits = 0;
  for (const int index : indices) bits |= ParameterInputs{1} << index;
  return bits;
}

bool is_quantization_operator(const Node& node) {
  return name_suggests(node, Trait::quantization);
}

/// For a quantization operator. If it is not listed, any input but the first may be a parameter.
ParameterInputs parameter_inputs(const Node& node) {
  constexpr ParameterInputs unary = inputs_at({1, 2, 3, 4});
  constexpr ParameterInputs binary = inputs_at({1, 2, 4, 5, 6, 7});
  // The output's two, and then a tensor, a scale and a zero point for each part.
  constexpr ParameterInputs concat = 0xB6DB'6DB6'DB6D'B6DB;
  static const std::unordered_map<std::string_view, ParameterInputs> operators{
      {"QuantizeLinear", inputs_at({1, 2})},
      {"DequantizeLinear", inputs_at({1, 2})},
      {"DynamicQuantizeLinear", 0},
      {"ConvInteger", inputs_at({2, 3})},
      {"MatMulInteger", inputs_at({2, 3})},
      {"MatMulIntegerToFloat", inputs_at({2, 3, 4, 5})},
      {"DynamicQuantizeMatMul", inputs_at({2, 3})},
      {"DynamicQuantizeLSTM", inputs_at({8, 9, 10, 11})},
      {"MatMulNBits", inputs_at({2, 3})},
      {"MatMulBnb4", inputs_at({2})},
      {"GatherBlockQuantized", inputs_at({2, 3})},
      {"QAttention", inputs_at({3, 4, 6, 7})},
      {"QEmbedLayerNormalization", inputs_at({8, 9, 10, 11, 12, 13, 14, 15, 16, 17})},
      {"QGemm", inputs_at({1, 2, 4, 5, 7, 8})},
      {"QLinearAdd", binary},
      {"QLinearAveragePool", unary},
      {"QLinearConcat", concat},
      {"QLinearConv", binary},
      {"QLinearGlobalAveragePool", unary},
      {"QLinearLeakyRelu", unary},
      {"QLinearMatMul", binary},
      {"QLinearMul", binary},
      {"QLinearReduceMean", unary},
      {"QLinearSigmoid", unary},
      {"QLinearSoftmax", unary},
      {"QLinearWhere", inputs_at({2, 3, 5, 6, 7, 8})},
  };
  const auto found = operators.find(node.op_type);
  return found == operators.end() ? ~inputs_at({0}) : found->second;
}

const Node* producer_node(const Model& model, ValueId value) {
  const NodeId producer = value ? model.value(value).producer : NodeId{};
  return producer ? &model.node(producer) : nullptr;
}

/// Dynamic quantization multiplies the scale that it found by the weight's.
bool multiplies_scales(const Model& model, const Node& node) {
  return node.is("Mul") && std::ranges::any_of(node.inputs, [&](ValueId input) {
           const Node* source = producer_node(model, input);
           return source && source->is("DynamicQuantizeLinear") && source->output(1) == input;
         });
}

bool reaches_parameter(const Model& model, ValueId value, int steps_left) {
  return value && std::ranges::any_of(model.value(value).uses, [&](const Use& use) {
           const Node& reader = model.node(use.node);
           if (is_quantization_operator(reader))
             return use.input >= 64 || (parameter_inputs(reader) >> use.input & 1) != 0;
           if (multiplies_scales(model, reader)) return true;
           return steps_left > 0 && use.input == 0 &&
                  has_trait(reader, Trait::layout | Trait::cast) &&
                  reaches_parameter(model, reader.output(0), steps_left - 1);
         });
}

}  // namespace

bool is_quantization_parameter(const Model& model, ValueId value) {
  // Exporters put an Identity, a Cast and a Reshape in between; a limit keeps long chains linear.
  constexpr int most_steps = 4;
  return reaches_parameter(model, value, most_steps);
}

bool feeds_quantization(const Model& model, ValueId value) {
  return is_quantization_parameter(model, value) ||
         std::ranges::any_of(model.value(value).uses, [&](const Use& use) {
           return is_quantization_operator(model.node(use.node));
         });
}

bool is_part_of_quantization(const Model& model, NodeId id) {
  const Node& node = model.node(id);
  const auto follows_quantized = [&](ValueId input) {
    const Node* source = producer_node(model, input);
    return source && (source->op_type == "DequantizeLinear" || source->is("MatMulInteger") ||
                      source->is("ConvInteger"));
  };
  const auto precedes_quantized = [&](ValueId output) {
    return output && (is_quantization_parameter(model, output) ||
                      std::ranges::any_of(model.value(output).uses, [&](const Use& use) {
                        return model.node(use.node).op_type == "QuantizeLinear";
                      }));
  };
  return is_quantization_operator(node) || multiplies_scales(model, node) ||
         std::ranges::any_of(node.inputs, follows_quantized) ||
         std::ranges::any_of(node.outputs, precedes_quantized);
}

}  // namespace tare
