// Before: y = Add(x, mask), where mask stores a million floats: zeros, and -inf above the diagonal
// After:  mask = Trilu(ConstantOfShape([1000, 1000], -inf), 1); y = Add(x, mask)

#include <algorithm>

#include "core/analysis/size/patterns.h"
#include "core/analysis/structure/quantized_graphs.h"
#include "core/ir/queries.h"
#include "core/onnx/newer_opsets.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// Why the target could not make this pattern at this opset, or null.
const char* regeneration_obstacle(const Target& target, const Pattern& pattern, ElementType type,
                                  int64_t opset) {
  if (opset > newest_known_opset) return newer_opset_reason;
  switch (pattern.kind) {
    case Pattern::Kind::uniform:
      if (opset < 9) return "ConstantOfShape needs opset 9";
      return target.runs("ConstantOfShape", type) ? nullptr
                                                  : "ConstantOfShape cannot make its type";
    case Pattern::Kind::range:
      return opset < 11 ? "Range needs opset 11" : nullptr;
    case Pattern::Kind::triangle:
      break;
  }
  if (opset < 14) return "Trilu needs opset 14";
  return target.runs("Trilu", type) ? nullptr : "runtimes have no Trilu for its type";
}

ValueId add_filled(Rewrite& rewrite, const Tensor& tensor, const Pattern& pattern) {
  const TensorPtr value = make_tensor(tensor.type, {1}, memory_payload(pattern.value));
  return rewrite.add("ConstantOfShape", {rewrite.integers(tensor.dims)},
                     {tensor_attribute("value", value)});
}

ValueId add_range(Rewrite& rewrite, const Tensor& tensor, const Pattern& pattern) {
  const auto scalar = [&](int64_t number) {
    if (tensor.type == ElementType::float32)
      return rewrite.constant(
          make_tensor(tensor.type, {}, std::vector{static_cast<float>(number)}));
    if (tensor.type == ElementType::int32)
      return rewrite.constant(
          make_tensor(tensor.type, {}, std::vector{static_cast<int32_t>(number)}));
    return rewrite.constant(make_tensor(tensor.type, {}, std::vector{number}));
  };
  const int64_t limit = pattern.start + pattern.step * static_cast<int64_t>(tensor.count());
  const ValueId line =
      rewrite.add("Range", {scalar(pattern.start), scalar(limit), scalar(pattern.step)});
  return tensor.dims.size() == 1 ? line
                                 : rewrite.add("Reshape", {line, rewrite.integers(tensor.dims)});
}

ValueId add_triangle(Rewrite& rewrite, const Tensor& tensor, const Pattern& pattern) {
  const TensorPtr diagonal = make_tensor(ElementType::int64, {}, std::vector{pattern.diagonal});
  return rewrite.add("Trilu", {add_filled(rewrite, tensor, pattern), rewrite.constant(diagonal)},
                     {integer_attribute("upper", pattern.upper ? 1 : 0)});
}

void regenerate(Rewriter& rewriter, ValueId weight, const Tensor& tensor, const Pattern& pattern) {
  const auto [add, reason] = pattern.kind == Pattern::Kind::uniform
                                 ? std::pair(&add_filled, "every element is the same")
                             : pattern.kind == Pattern::Kind::range
                                 ? std::pair(&add_range, "its elements count in equal steps")
                                 : std::pair(&add_triangle, "it is a triangular mask");
  Rewrite rewrite(rewriter, weight, reason);
  rewrite.replace(weight, add(rewrite, tensor, pattern));
  rewrite.commit(Growth::none);
}

void run_regenerate(const PassContext& context) {
  const Model& model = context.model;
  Rewriter rewriter(context);
  for (const ValueId weight : weights(model)) {
    // Below this, the nodes take much of what they save.
    constexpr uint64_t least_bytes = 4 * small_tensor_bytes;
    const TensorPtr tensor = constant_tensor(model, weight);
    if (!tensor || tensor->stored_bytes() < least_bytes) continue;
    const std::optional<Pattern> pattern = find_pattern(*tensor, context.progress);
    if (!pattern || !context.may_touch(weight)) continue;
    const int64_t opset = opset_version(model, model.value(weight).graph).value_or(0);
    if (const char* obstacle =
            regeneration_obstacle(context.target, *pattern, tensor->type, opset)) {
      context.editor.skip(weight, obstacle);
    } else if (has_custom_reader(model, weight)) {
      context.editor.skip(weight, custom_reader_reason);
    } else if (feeds_quantization(model, weight)) {
      context.editor.skip(weight, quantized_reason);
    } else {
      regenerate(rewriter, weight, *tensor, *pattern);
    }
  }
}

}  // namespace

extern const Pass regenerate_pass{
    .name = "regenerate",
    .summary = "Compute large constants that are one value, a range or a triangular mask",
    .run = run_regenerate,
    .file_size_only = true,
    .finding = {"computable-constants", "Constants that an operator could make",
                "These are all one value, a range or a triangular mask, and the exporter stored "
                "the result of such an operator element by element."},
};

}  // namespace tare
