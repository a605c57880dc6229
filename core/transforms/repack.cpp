// Before: w, 1,000 negative int8 values in int32_data, where each takes ten bytes
// After:  w, the same values in 1,000 bytes of raw_data

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/varint.h"
#include "core/ir/queries.h"
#include "core/transforms/rewriting.h"

namespace tare {
namespace {

/// What a Constant node's list of numbers takes, with a tag on each unless it is packed.
uint64_t list_bytes(const Attribute& attribute) {
  uint64_t bytes = attribute.reals.size() * sizeof(float);
  for (const int64_t value : attribute.integers) bytes += varint_size(value);
  return attribute.packed ? bytes : bytes + attribute.reals.size() + attribute.integers.size();
}

void run_repack(const PassContext& context) {
  const Model& model = context.model;
  for (const ValueId weight : weights(model)) {
    const TensorPtr tensor = stored_tensor(model, weight);
    if (!tensor || tensor->opaque || !model.graph(model.value(weight).graph).editable) continue;
    const NodeId constant = model.value(weight).producer;
    const bool is_list = constant && model.node(constant).attributes[0].tensors.empty();
    // A list becomes a tensor, which needs a type and a shape as well.
    constexpr uint64_t tensor_header_bytes = 24;
    const uint64_t before =
        is_list ? list_bytes(model.node(constant).attributes[0]) : tensor->stored_bytes();
    if (before <= tensor->bytes() + (is_list ? tensor_header_bytes : 0) || context.kept(weight))
      continue;

    Tensor raw = *tensor;
    raw.typed_data = nullptr;
    raw.storage = Tensor::Storage::raw;
    context.editor.set_tensor(weight, std::make_shared<const Tensor>(std::move(raw)));
    context.editor.record(Change::Action::changed, weight,
                          fmt::format("took {} as a list of numbers", format_bytes(before)));
  }
}

}  // namespace

extern const Pass repack_pass{
    .name = "repack",
    .summary = "Store as raw bytes what takes more as a list of numbers",
    .run = run_repack,
    .finding = {"wasteful-encodings", "Wasteful encodings",
                "Some tools write a tensor as a list of protobuf numbers, in which a negative int8 "
                "takes ten bytes and a float16 three."},
};

}  // namespace tare
