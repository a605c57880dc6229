// Before: y = MatMul(x, w), all float32
// After:  y = Cast(MatMul(Cast(x), w_float16)); or, for weights only,
//         y = MatMul(x, Cast(w_float16))

#include <array>
#include <map>

#include "core/ir/operator_traits.h"
#include "core/passes/precision/half_arithmetic.h"
#include "core/passes/precision/sensitivity.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lossy.h"

namespace tare {
namespace {

enum class HalfScope : uint8_t { arithmetic, weights };

constexpr Option<HalfScope> half_scope{
    {.name = "scope",
     .summary = "Both halve the file. \"arithmetic\" also computes in float16, which halves memory "
                "on a GPU; \"weights\" computes in float32, and saves file size only",
     .default_value = "arithmetic",
     .choices = "arithmetic,weights"}};
constexpr Option<Names> keep_ops_option{
    {.name = "keep-ops",
     .summary = "Operators that stay in float32 with their weights, separated by commas",
     .kind = PassOption::Kind::operators}};
constexpr std::array<PassOption, 3> fp16_options{half_scope, keep_ops_option, keep_option};

/// Why float16 cannot hold a float32 tensor, or null.
const char* range_obstacle(const Tensor& tensor, Progress& progress) {
  const float largest = largest_magnitude(tensor, progress);
  if (largest > largest_half) return "it holds values beyond ±65504, which fp16-clip would limit";
  // A small tensor of such values is an epsilon, which does not make its sum small.
  const bool vanishes =
      largest > 0 && largest < least_normal_half && tensor.bytes() > small_tensor_bytes;
  return vanishes ? "its values are too small for float16" : nullptr;
}

/// Reads every float32 weight, also those that will stay: arithmetic must not narrow them either.
std::map<ValueId, const char*> find_out_of_range(const PassContext& context) {
  std::vector<StoredWeight> floats;
  uint64_t bytes = 0;
  for (const ValueId weight : weights(context.model)) {
    const SparseTensorPtr sparse = stored_sparse_tensor(context.model, weight);
    TensorPtr tensor = sparse ? sparse->values : stored_tensor(context.model, weight);
    if (!tensor || tensor->opaque || tensor->type != ElementType::float32) continue;
    // A price takes a learned matrix to fit, as nearly all do.
    if (context.pricing_only && tensor->bytes() > chunk_bytes) continue;
    bytes += tensor->bytes();
    floats.push_back({weight, std::move(tensor)});
  }
  context.progress.begin("Checking the range of weights", bytes);
  std::map<ValueId, const char*> obstacles;
  for (const StoredWeight& weight : floats) {
    if (const char* obstacle = range_obstacle(*weight.tensor, context.progress))
      obstacles.emplace(weight.value, obstacle);
  }
  return obstacles;
}

/// What must not become float16.
struct HalfLimits {
  std::map<ValueId, const char*> out_of_range;
  Sensitivity sensitivity;
  /// By value index: what is computed from the weights that are out of range.
  std::vector<bool> may_not_fit;

  const char* obstacle(const Model& model, ValueId weight) const {
    if (any_reader(model, weight, [&](Use use) {
          return name_suggests(model.node(use.node), Trait::normalization) && use.input > 0;
        })) {
      return "normalization stays in float32";
    }
    const auto found = out_of_range.find(weight);
    return found == out_of_range.end() ? sensitivity.reason(weight) : found->second;
  }

  bool stays_float32(ValueId value) const {
    return sensitivity.needs_digits(value) ||
           (value.index < may_not_fit.size() && may_not_fit[value.index]);
  }
};

HalfLimits find_half_limits(const PassContext& context) {
  std::map<ValueId, const char*> out_of_range = find_out_of_range(context);
  std::vector<ValueId> extreme;
  extreme.reserve(out_of_range.size());
  for (const auto& [weight, obstacle] : out_of_range) extreme.push_back(weight);
  const DataFlow flow(context.model, context.progress);
  return {std::move(out_of_range), Sensitivity(flow, context),
          sized_by(flow, extreme, context.progress)};
}

void run_fp16(const PassContext& context) {
  Converter converter(context);
  const HalfLimits limits = find_half_limits(context);
  std::vector<NodeId> casts;
  for (const StoredWeight& weight : converter.large_weights()) {
    context.progress.check();
    const Tensor& tensor = *weight.tensor;
    if (tensor.type == ElementType::float64) context.editor.skip(weight.value, "it is float64");
    if (tensor.type != ElementType::float32 || !converter.may_compute(weight.value) ||
        !converter.can_cast(weight.value, ElementType::float16)) {
      continue;
    }
    if (const char* obstacle = limits.obstacle(context.model, weight.value)) {
      context.editor.skip(weight.value, obstacle);
      continue;
    }
    const LossyTensor half = rounded_to_half(weight.tensor);
    if (converter.store_behind_cast(weight, half.tensor, "rounded to float16", half.loss))
      casts.push_back(context.model.value(weight.value).producer);
  }
  if (casts.empty()) return;
  if (context.options[half_scope] == HalfScope::weights) {
    context.editor.note(
        "fp16 saves file size only: a runtime widens the weights as it loads them.");
  } else {
    compute_in_half(converter, casts, [&](ValueId value) { return limits.stays_float32(value); });
    context.editor.note(
        "fp16 computes in half precision, which saves memory and time on a GPU. ONNX Runtime's CPU "
        "provider widens most of it again.");
  }
}

}  // namespace

extern const Pass fp16_pass{
    .name = "fp16",
    .summary = "Store weights as float16, and compute in it where that is safe",
    .fidelity = Fidelity::lossy,
    .run = run_fp16,
    .options = fp16_options,
    .may_grow = true,
    .stage = Stage::precision,
    .max_error = 0.01,
};

}  // namespace tare
