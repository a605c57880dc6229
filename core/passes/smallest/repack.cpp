// Before: w, 1,000 negative int8 values in int32_data, where each takes ten bytes
// After:  w, the same values in 1,000 bytes of raw_data

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/write/model_encoder.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

void run_repack(const PassContext& context) {
  const Model& model = context.model;
  Rewriter rewriter(context);
  for (const ValueId weight : weights(model)) {
    const TensorPtr tensor = stored_tensor(model, weight);
    if (!tensor || tensor->opaque || !model.graph(model.value(weight).graph).editable) continue;
    const NodeId constant = model.value(weight).producer;
    const bool is_list = constant && model.node(constant).attributes[0].tensors.empty();
    if (!is_list && tensor->stored_bytes() <= tensor->bytes()) continue;
    const auto size = [&] {
      return constant ? encoded_size(model, constant) : encoded_size(model, weight);
    };
    Tensor raw = *tensor;
    raw.typed_data = nullptr;
    raw.storage = Tensor::Storage::raw;
    const uint64_t before = size();
    Rewrite rewrite(rewriter, weight, "");
    context.editor.set_tensor(weight, std::make_shared<const Tensor>(std::move(raw)));
    if (size() >= before) continue;
    context.editor.record(Change::Action::changed, weight,
                          fmt::format("took {} as a list of numbers", format_bytes(before)));
    rewrite.commit();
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
