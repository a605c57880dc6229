// Before: y = Add(x, mask), where mask stores a million floats: zeros, and -inf above the diagonal
// After:  mask = Trilu(ConstantOfShape([1000, 1000], -inf), 1); y = Add(x, mask)

#include <algorithm>

#include "core/analysis/patterns.h"
#include "core/analysis/quantized_graphs.h"
#include "core/ir/queries.h"
#include "core/transforms/rewriting.h"

namespace tare {
namespace {

/// Why ONNX Runtime could not make this pattern at this opset, or null.
const char* regeneration_obstacle(const Pattern& pattern, ElementType type, int64_t opset) {
  using enum ElementType;
  const auto among = [&](std::initializer_list<ElementType> types) {
    return std::ranges::count(types, type) > 0;
  };
  switch (pattern.kind) {
    case Pattern::Kind::uniform:
      if (opset < 9) return "ConstantOfShape needs opset 9";
      return among({float32, float16, float64, int8, uint8, int32, int64, boolean})
                 ? nullptr
                 : "ConstantOfShape cannot make its type";
    case Pattern::Kind::range:
      return opset < 11 ? "Range needs opset 11" : nullptr;
    case Pattern::Kind::triangle:
      break;
  }
  if (opset < 14) return "Trilu needs opset 14";
  return among({float32, float64, int64, boolean}) ? nullptr
                                                   : "runtimes have no Trilu for its type";
}

class Regenerator {
 public:
  Regenerator(Editor& editor, ValueId weight)
      : editor_(editor),
        weight_(weight),
        graph_(editor.model().value(weight).graph),
        tensor_(stored_tensor(editor.model(), weight)) {}

  void replace_by(const Pattern& pattern) {
    switch (pattern.kind) {
      case Pattern::Kind::uniform:
        editor_.compute_weight(weight_, filled(pattern), "every element is the same");
        break;
      case Pattern::Kind::range:
        if (tensor_->dims.size() == 1) {
          editor_.compute_weight(weight_, range(pattern), "its elements count in equal steps");
        } else {
          two_steps({.op_type = "Reshape", .inputs = {{}, shape()}}, range(pattern),
                    "its elements count in equal steps");
        }
        break;
      case Pattern::Kind::triangle:
        two_steps({.op_type = "Trilu",
                   .inputs = {{},
                              constant(make_tensor(ElementType::int64, {},
                                                   std::vector{pattern.diagonal}))},
                   .attributes = {integer_attribute("upper", pattern.upper ? 1 : 0)}},
                  filled(pattern), "it is a triangular mask");
    }
  }

 private:
  ValueId constant(TensorPtr tensor) {
    return editor_.add_constant(graph_, "made", std::move(tensor));
  }
  ValueId shape() {
    return constant(make_tensor(ElementType::int64, {std::ssize(tensor_->dims)}, tensor_->dims));
  }

  Node filled(const Pattern& pattern) {
    return {.op_type = "ConstantOfShape",
            .inputs = {shape()},
            .attributes = {tensor_attribute(
                "value", make_tensor(tensor_->type, {1}, memory_payload(pattern.value)))}};
  }

  ValueId scalar(int64_t value) {
    const ElementType type = tensor_->type;
    if (type == ElementType::float32)
      return constant(make_tensor(type, {}, std::vector{static_cast<float>(value)}));
    if (type == ElementType::int32)
      return constant(make_tensor(type, {}, std::vector{static_cast<int32_t>(value)}));
    return constant(make_tensor(type, {}, std::vector{value}));
  }

  Node range(const Pattern& pattern) {
    const int64_t limit = pattern.start + pattern.step * static_cast<int64_t>(tensor_->count());
    return {.op_type = "Range",
            .inputs = {scalar(pattern.start), scalar(limit), scalar(pattern.step)}};
  }

  /// `second` takes the result of `first` as its first input.
  void two_steps(Node second, Node first, const char* reason) {
    const NodeId last = editor_.compute_weight(weight_, std::move(second), reason);
    const std::vector<ValueId> inputs = first.inputs;
    const ValueId between = editor_.add_value(graph_, "made");
    first.graph = graph_;
    first.outputs = {between};
    editor_.add_node(std::move(first), last,
                     "helps to compute " + editor_.model().value(weight_).name);
    editor_.set_input(last, 0, between);
    for (const ValueId input : inputs) editor_.move_constant_to_front(input);
  }

  Editor& editor_;
  ValueId weight_;
  GraphId graph_;
  TensorPtr tensor_;
};

void run_regenerate(const PassContext& context) {
  const Model& model = context.model;
  for (const ValueId weight : weights(model)) {
    // Below this, the nodes take much of what they save.
    constexpr uint64_t least_bytes = 4 * small_tensor_bytes;
    const TensorPtr tensor = constant_tensor(model, weight);
    if (!tensor || tensor->stored_bytes() < least_bytes + model.value(weight).name.size()) continue;
    const std::optional<Pattern> pattern = find_pattern(*tensor, context.progress);
    if (!pattern || !may_touch(context, weight)) continue;
    const int64_t opset = opset_version(model, model.value(weight).graph).value_or(0);
    if (const char* obstacle = regeneration_obstacle(*pattern, tensor->type, opset)) {
      context.editor.skip(weight, obstacle);
    } else if (has_custom_reader(model, weight)) {
      context.editor.skip(weight, custom_reader_reason);
    } else if (feeds_quantization(model, weight)) {
      context.editor.skip(weight, quantized_reason);
    } else {
      Regenerator(context.editor, weight).replace_by(*pattern);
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
