// Before: w = {1e6, inf, -inf, NaN, 1.5}, float32
// After:  w = {65504, 65504, -inf, NaN, 1.5}, float32

#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/passes/precision/converter.h"
#include "core/passes/precision/sensitivity.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/lossy.h"

namespace tare {
namespace {

constexpr std::array<PassOption, 1> clip_options{keep_option};
constexpr const char* clip_reason = "limited to ±65504";

/// The tensors that share bytes of a file with another. A save keeps them shared unless a lazy
/// tensor replaces one.
std::unordered_set<const Tensor*> overlapping_tensors(const Model& model) {
  std::vector<std::pair<const FileSpan*, const Tensor*>> spans;
  for_each_tensor(model, [&](const TensorPtr& tensor) {
    if (const FileSpan* span = tensor->data->file_span()) spans.emplace_back(span, tensor.get());
  });
  std::ranges::sort(spans, {}, [](const auto& each) {
    return std::pair(each.first->file.get(), each.first->offset);
  });
  std::unordered_set<const Tensor*> found;
  const auto end_of = [&](size_t i) { return spans[i].first->offset + spans[i].first->length; };
  for (size_t i = 1, furthest = 0; i < spans.size(); ++i) {
    const bool same_file = spans[i].first->file == spans[furthest].first->file;
    if (same_file && spans[i].first->offset < end_of(furthest))
      found.insert({spans[i].second, spans[furthest].second});
    if (!same_file || end_of(i) > end_of(furthest)) furthest = i;
  }
  return found;
}

class Clipper {
 public:
  explicit Clipper(const PassContext& context)
      : converter_(context),
        sensitivity_(context),
        overlapping_(overlapping_tensors(context.model)) {}

  void clip_weight(ValueId weight) const {
    const Model& model = converter_.model;
    const TensorPtr tensor = stored_tensor(model, weight);
    const SparseTensorPtr sparse = model.value(weight).sparse_initializer;
    const StoredWeight source{weight, sparse ? sparse->values : tensor};
    const auto result = clipped(source.tensor);
    if (!result || converter_.kept(weight)) return;
    if (sensitivity_.needs_digits(weight)) {
      if (result->loss->measure(converter_.context.progress).changed > 0)
        converter_.editor.skip(weight, sensitivity_.reason(weight));
      return;
    }
    converter_.record(source, clip_reason, source.tensor->stored_bytes(), result->loss);
    if (sparse) {
      converter_.editor.set_initializer(weight, nullptr, with_values(*sparse, result->tensor));
    } else {
      converter_.editor.set_tensor(weight, result->tensor);
    }
  }

  /// Such as the value with which ConstantOfShape fills a mask.
  void clip_attributes(NodeId node) const {
    const Node& found = converter_.model.node(node);
    for (size_t i = 0; i < found.attributes.size(); ++i) {
      if (found.attributes[i].tensors.empty() && found.attributes[i].rare->sparse_tensors.empty())
        continue;
      Attribute attribute = found.attributes[i];
      Attribute::Rare rare = *attribute.rare;
      bool changed = false;
      for (TensorPtr& tensor : attribute.tensors) changed |= clip_in(node, tensor);
      for (SparseTensorPtr& sparse : rare.sparse_tensors) {
        TensorPtr values = sparse->values;
        changed |= clip_in(node, values);
        sparse = with_values(*sparse, values);
      }
      attribute.rare = std::move(rare);
      if (changed) converter_.editor.set_attribute(node, std::move(attribute));
    }
  }

 private:
  static SparseTensorPtr with_values(SparseTensor sparse, TensorPtr values) {
    sparse.values = std::move(values);
    return std::make_shared<const SparseTensor>(std::move(sparse));
  }

  /// Nothing if no value is known to change. A large tensor is not read for that, unless a preview
  /// asks: it is clipped while saving, which then counts the values.
  std::optional<LossyTensor> clipped(const TensorPtr& tensor) const {
    if (!tensor || tensor->opaque || tensor->type != ElementType::float32) return std::nullopt;
    LossyTensor result = clipped_to_half(tensor);
    const bool scans = converter_.context.previewing || tensor->bytes() <= small_tensor_bytes ||
                       overlapping_.contains(tensor.get());
    if (scans && result.loss->measure(converter_.context.progress).changed == 0)
      return std::nullopt;
    return result;
  }

  bool clip_in(NodeId node, TensorPtr& tensor) const {
    const auto result = clipped(tensor);
    if (!result) return false;
    const Model& model = converter_.model;
    if (converter_.is_kept(node)) {
      converter_.editor.skip(node, converter_.context.keep_reason(node));
      return false;
    }
    if (const ValueId output = model.node(node).output(0); sensitivity_.needs_digits(output)) {
      converter_.editor.skip(node, sensitivity_.reason(output));
      return false;
    }
    converter_.editor.record({.node = node,
                              .graph = model.node(node).graph,
                              .name = node_label(model, node),
                              .reason = clip_reason,
                              .bytes = tensor->bytes(),
                              .loss = result->loss});
    tensor = result->tensor;
    return true;
  }

  Converter converter_;
  Sensitivity sensitivity_;
  std::unordered_set<const Tensor*> overlapping_;
};

void run_fp16_clip(const PassContext& context) {
  const Model& model = context.model;
  if (context.previewing)
    context.progress.begin("Looking for values to clip", total_weight_bytes(model));
  const Clipper clipper(context);
  for (const ValueId weight : weights(model)) {
    if (model.graph(model.value(weight).graph).editable) clipper.clip_weight(weight);
  }
  for (const NodeId node : editable_nodes(model)) {
    if (!stored_tensor(model, model.node(node).output(0))) clipper.clip_attributes(node);
  }
}

}  // namespace

extern const Pass fp16_clip_pass{
    .name = "fp16-clip",
    .summary = "Limit float32 values to float16's range, for accelerators that convert them",
    .fidelity = Fidelity::lossy,
    .run = run_fp16_clip,
    .options = clip_options,
    .may_grow = true,
    .stage = Stage::precision,
    .max_error = 0.01,
    .loss_kind = LossKind::clips_extremes,
};

}  // namespace tare
