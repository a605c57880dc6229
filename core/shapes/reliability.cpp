#include "core/shapes/reliability.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// Whether the output's sizes are the inputs' sizes, copied, added or multiplied.
bool has_plain_sizes(const Node& node) {
  // clang-format off
  static const std::set<std::string_view> others{
      // These have the shape of their first input.
      "Bernoulli", "CumSum", "DequantizeLinear", "Dropout", "DynamicQuantizeLinear", "EyeLike",
      "QuantizeLinear", "RandomNormalLike", "RandomUniformLike", "ReverseSequence",
      "RotaryEmbedding", "Scatter", "ScatterElements", "ScatterND", "Trilu",
      // These rearrange its sizes, or state their own.
      "ArgMax", "ArgMin", "Constant", "DepthToSpace", "Det", "Gemm", "GlobalAveragePool",
      "GlobalLpPool", "GlobalMaxPool", "GridSample", "MatMul", "MatMulInteger", "Pad",
      "RandomNormal", "RandomUniform", "RoiAlign", "SpaceToDepth", "Split", "TopK", "Transpose",
      "Unsqueeze"};
  // clang-format on
  return has_trait(node, Trait::elementwise | Trait::normalization | Trait::softmax |
                             Trait::gather | Trait::recurrent | Trait::shape_query) ||
         others.contains(node.op_type);
}

bool has_plain_windows(const NodeView& view) {
  const Attribute* dilations = view.node.attribute("dilations");
  const bool dilates =
      dilations && std::ranges::any_of(dilations->integers, [](int64_t each) { return each != 1; });
  const std::string_view auto_pad = view.text("auto_pad", "NOTSET");
  // Given both, inference follows `pads` and ONNX Runtime follows `auto_pad`.
  if (auto_pad != "NOTSET" && view.node.attribute("pads")) return false;
  const bool pads_itself = auto_pad.starts_with("SAME");
  if (view.node.is("ConvTranspose")) return !pads_itself && !view.node.attribute("output_shape");
  return view.integer("ceil_mode", 0) == 0 && !(pads_itself && dilates);
}

/// Sizes that are given, or scaled by factors that multiply exactly in any precision.
bool resizes_exactly(const Model& model, const NodeView& view) {
  if (view.text("keep_aspect_ratio_policy", "stretch") != "stretch" ||
      view.text("coordinate_transformation_mode", "") == "tf_crop_and_resize") {
    return false;
  }
  // An empty list of sizes counts as omitted.
  if (view.input(3).fixed_dims().value_or(Dims{0}) != Dims{0}) return true;
  const TensorPtr scales = constant_tensor(model, view.node.input(view.opset >= 11 ? 2 : 1));
  return scales && scales->type == ElementType::float32 && scales->bytes() <= small_tensor_bytes &&
         std::ranges::all_of(read_numbers(*scales),
                             [](double scale) { return scale * 16 == std::floor(scale * 16); });
}

}  // namespace

Reliability inference_reliability(const Model& model, const NodeView& view) {
  const std::string& op = view.node.op_type;
  if (!view.node.is_standard() || !view.node.subgraphs().empty()) return Reliability::type;
  // ONNX Runtime broadcasts PRelu's input to its slope too.
  if (op == "PRelu") return Reliability::type;
  if (op == "Squeeze" || has_trait(view.node, Trait::reduction)) {
    // libonnx and ONNX Runtime disagree on whether an empty list means all axes or none.
    const Attribute* listed = view.node.attribute("axes");
    const bool may_be_empty = view.node.input(1) ? view.input(1).items.value_or(Exprs{}).empty()
                                                 : listed && listed->integers.empty();
    return may_be_empty ? Reliability::type : Reliability::sizes;
  }
  bool reliable = has_plain_sizes(view.node);
  if (op == "Conv" || op == "ConvInteger" || op == "ConvTranspose" || op == "MaxPool" ||
      op == "AveragePool")
    reliable = has_plain_windows(view);
  if (op == "Resize" || op == "Upsample") reliable = resizes_exactly(model, view);
  if (op == "Range") reliable = view.input(0).items.has_value();
  return reliable ? Reliability::sizes : Reliability::rank;
}

void doubt_empty_reduction(const NodeView& view, Expressions& math, Fact& output) {
  const std::string& op = view.node.op_type;
  const bool picks = op == "ArgMax" || op == "ArgMin";
  const auto& input = view.input(0).dims;
  if ((!picks && !has_trait(view.node, Trait::reduction)) || !output.dims) return;
  if (input && std::ranges::all_of(*input, [&](Expr size) { return math.is_positive(size); }))
    return;
  const auto given = picks ? Exprs{view.integer("axis", 0)}
                           : view.operand("axes", 1, view.node.input(1) ? 0 : INT64_MAX);
  const auto axes = given ? numbers_of(*given) : std::nullopt;
  if (axes && std::ranges::none_of(*axes, [](int64_t axis) { return axis < 0; })) return;
  if (!axes || !input || input->size() != output.dims->size()) return output.dims.reset();
  for (const int64_t axis : *axes) {
    const auto place = normalized_axis(axis, input->size());
    if (place && axis < 0) (*output.dims)[*place] = math.one_or((*input)[*place]);
  }
}

}  // namespace tare
