// Before: w, float32, every value of which is exactly a float16
// After:  w = Cast<to = float>(w_float16)

#include <algorithm>

#include "core/analysis/structure/quantized_graphs.h"
#include "core/onnx/schemas.h"
#include "core/passes/precision/converter.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/narrowing.h"

namespace tare {
namespace {

void run_narrow(const PassContext& context) {
  Converter converter(context);
  for (const StoredWeight& weight : converter.large_weights()) {
    const Tensor& tensor = *weight.tensor;
    const std::vector<ElementType> types = exact_narrower_types(tensor, context.progress);
    if (types.empty() || !converter.may_compute(weight.value)) continue;
    if (feeds_quantization(context.model, weight.value)) {
      context.editor.skip(weight.value, quantized_reason);
      continue;
    }
    const auto castable = std::ranges::find_if(types, [&](ElementType type) {
      return operator_accepts(context.model, context.model.value(weight.value).graph, "Cast", 0,
                              type);
    });
    const ElementType type = castable == types.end() ? types[0] : *castable;
    if (!converter.can_cast(weight.value, type)) continue;
    converter.store_behind_cast(weight, converted(weight.tensor, type),
                                "every value fits " + type_name(type) + " exactly", nullptr);
  }
}

}  // namespace

extern const Pass narrow_pass{
    .name = "narrow",
    .summary = "Store a weight in the narrowest type that holds every value exactly",
    .run = run_narrow,
    .file_size_only = true,
    .finding = {"wide-types", "Wider types than needed",
                "These weights are stored with more bits than they have, as when a half-precision "
                "checkpoint is exported as float32."},
    .stage = Stage::precision,
};

}  // namespace tare
