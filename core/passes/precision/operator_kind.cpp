#include "core/passes/precision/operator_kind.h"

#include <string_view>
#include <unordered_map>

namespace tare {
namespace {

std::unordered_map<std::string_view, OperatorKind> standard_kinds() {
  std::unordered_map<std::string_view, OperatorKind> kinds;
  const auto add = [&](OperatorKind kind, std::initializer_list<std::string_view> operators) {
    for (const std::string_view op : operators) kinds.emplace(op, kind);
  };
  // clang-format off
  add(OperatorKind::layout, {
      "Cast", "CastLike", "CenterCropPad", "Col2Im", "ConcatFromSequence", "DepthToSpace",
      "DequantizeLinear", "Dropout", "Expand", "Flatten", "Identity", "MaxUnpool", "Optional",
      "OptionalGetElement", "QuantizeLinear", "Reshape", "Resize", "ReverseSequence", "SequenceAt",
      "SequenceErase", "Slice", "SpaceToDepth", "Split", "SplitToSequence", "Squeeze", "Tile", "TopK",
      "Transpose", "Trilu", "Unique", "Unsqueeze", "Upsample"});
  add(OperatorKind::lookup, {
      "Compress", "Gather", "GatherElements", "GatherND", "GridSample", "RoiAlign"});
  add(OperatorKind::elementwise, {
      "Abs", "Acos", "Acosh", "Add", "Asin", "Asinh", "Atan", "Atanh", "Ceil", "Celu", "Clip",
      "Concat", "Cos", "Cosh", "CumProd", "CumSum", "DFT", "Div", "Elu", "Erf", "Exp", "Floor", "Gelu",
      "HardSigmoid", "HardSwish", "LeakyRelu", "Log", "Max", "Mean", "Min", "Mish", "Mod", "Mul", "Neg",
      "Pad", "Pow", "PRelu", "Range", "Reciprocal", "Relu", "Round", "Scatter", "ScatterElements",
      "ScatterND", "Selu", "SequenceConstruct", "SequenceInsert", "Shrink", "Sigmoid", "Sin", "Sinh",
      "Softplus", "Softsign", "Sqrt", "STFT", "Sub", "Sum", "Swish", "Tan", "Tanh", "TensorScatter",
      "ThresholdedRelu", "Where"});
  add(OperatorKind::reduction, {
      "AveragePool", "GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool", "LpPool", "MaxPool",
      "ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean",
      "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"});
  add(OperatorKind::product, {"Conv", "ConvTranspose", "DeformConv", "Einsum", "Gemm", "MatMul"});
  add(OperatorKind::normalization, {"Hardmax", "LogSoftmax", "LRN", "Softmax"});
  // clang-format on
  return kinds;
}

}  // namespace

OperatorKind operator_kind(const Node& node) {
  static const auto kinds = standard_kinds();
  if (node.op_type.ends_with("Normalization")) return OperatorKind::normalization;
  if (!node.is_standard()) return OperatorKind::product;
  if (node.op_type == "Cast" && cast_target(node) == ElementType::boolean)
    return OperatorKind::other;
  const auto found = kinds.find(node.op_type);
  return found == kinds.end() ? OperatorKind::other : found->second;
}

ElementType cast_target(const Node& cast) {
  const Attribute* to = cast.attribute("to");
  return to == nullptr || to->integers.empty() ? ElementType::undefined
                                               : static_cast<ElementType>(to->integers[0]);
}

}  // namespace tare
