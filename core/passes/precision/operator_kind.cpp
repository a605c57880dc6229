#include "core/passes/precision/operator_kind.h"

#include <string_view>
#include <unordered_map>

#include "core/ir/operator_traits.h"
#include "core/onnx/newer_opsets.h"

namespace tare {
namespace {

/// The operators that lack the trait, but pass rounding errors on as if they had it.
std::unordered_map<std::string_view, OperatorKind> kinds_without_a_trait() {
  std::unordered_map<std::string_view, OperatorKind> kinds;
  const auto add = [&](OperatorKind kind, std::initializer_list<std::string_view> operators) {
    for (const std::string_view op : operators) kinds.emplace(op, kind);
  };
  // clang-format off
  add(OperatorKind::layout, {
      "CenterCropPad", "Col2Im", "ConcatFromSequence", "DequantizeLinear", "Dropout", "MaxUnpool",
      "Optional", "OptionalGetElement", "QuantizeLinear", "Resize", "ReverseSequence", "SequenceAt",
      "SequenceErase", "SplitToSequence", "TopK", "Trilu", "Unique", "Upsample"});
  add(OperatorKind::lookup, {"Compress", "GridSample", "RoiAlign"});
  add(OperatorKind::elementwise, {
      "Concat", "CumProd", "CumSum", "DFT", "Pad", "Range", "Scatter", "ScatterElements", "ScatterND",
      "SequenceConstruct", "SequenceInsert", "STFT", "TensorScatter"});
  // clang-format on
  return kinds;
}

}  // namespace

OperatorKind operator_kind(const Node& node) {
  if (name_suggests(node, Trait::normalization) || has_trait(node, Trait::softmax))
    return OperatorKind::normalization;
  if (!node.is_standard() || is_newer_operator(node.op_type)) return OperatorKind::product;
  static const auto kinds = kinds_without_a_trait();
  if (const auto found = kinds.find(node.op_type); found != kinds.end()) return found->second;
  if (has_trait(node, Trait::discrete | Trait::quantization) ||
      (node.is("Cast") && cast_target(node) == ElementType::boolean)) {
    return OperatorKind::other;
  }
  if (has_trait(node, Trait::layout | Trait::cast)) return OperatorKind::layout;
  if (has_trait(node, Trait::gather)) return OperatorKind::lookup;
  if (has_trait(node, Trait::elementwise)) return OperatorKind::elementwise;
  if (has_trait(node, Trait::reduction | Trait::pooling)) return OperatorKind::reduction;
  return has_trait(node, Trait::product) ? OperatorKind::product : OperatorKind::other;
}

ElementType cast_target(const Node& cast) {
  const Attribute* to = cast.attribute("to");
  return to == nullptr || to->integers.empty() ? ElementType::undefined
                                               : static_cast<ElementType>(to->integers[0]);
}

}  // namespace tare
