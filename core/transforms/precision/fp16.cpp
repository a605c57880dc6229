// Before: y = MatMul(x, w), all float32
// After:  y = Cast(MatMul(Cast(x), w_float16)); or, for weights only,
//         y = MatMul(x, Cast(w_float16))

#include <algorithm>
#include <array>
#include <cmath>

#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lossy.h"
#include "core/transforms/precision/half_arithmetic.h"

namespace tare {
namespace {

constexpr std::array<PassOption, 3> fp16_options{{
    {.name = "scope",
     .summary = "Both halve the file. \"arithmetic\" also computes in float16, which halves memory "
                "on a GPU; \"weights\" computes in float32, and saves file size only",
     .kind = PassOption::Kind::choice,
     .default_value = "arithmetic",
     .choices = "arithmetic,weights"},
    {.name = "keep-ops",
     .summary = "Operators that stay in float32 with their weights, separated by commas"},
    keep_option,
}};

/// Judges a large tensor by a few stretches, since it is to be read only once. Saving reports what
/// these miss.
const char* range_obstacle(const Tensor& tensor) {
  constexpr uint64_t stretches = 4;
  const uint64_t count = tensor.count();
  const uint64_t length = count <= 4096 ? count : 256;
  const Buffer<float> values(length);
  float largest = 0;
  for (uint64_t i = 0; i < (length == count ? 1 : stretches); ++i) {
    read_floats(tensor, (count - length) * i / (stretches - 1), values.span());
    const Extent extent = kernels().extent(values.span());
    largest = std::max({largest, -extent.least, extent.most});
  }
  if (largest > largest_half) return "it holds values beyond ±65504, which fp16-clip would limit";
  const bool vanishes = largest > 0 && largest < least_normal_half;
  return vanishes ? "its values are too small for float16" : nullptr;
}

/// Sines of positions, for which the last digits of a large product count.
bool gives_angles(const Model& model, ValueId product) {
  const auto is_periodic = [&](Use use) {
    return model.node(use.node).is("Sin") || model.node(use.node).is("Cos");
  };
  return product && any_reader(model, product, [&](Use use) {
           const Node& node = model.node(use.node);
           return is_periodic(use) || (node.is("Concat") && node.output(0) &&
                                       any_reader(model, node.output(0), is_periodic));
         });
}

const char* reader_obstacle(const Model& model, ValueId weight) {
  const char* obstacle = nullptr;
  any_reader(model, weight, [&](Use use) {
    const Node& node = model.node(use.node);
    if (node.op_type.ends_with("Normalization") && use.input > 0) {
      obstacle = "normalization stays in float32";
    } else if ((node.is("Div") && use.input == 1) || node.is("Reciprocal") || node.is("Log") ||
               node.is("Sqrt") || node.is("Pow")) {
      obstacle = "a small value that became 0 could give an infinity there";
    } else if (gives_angles(model, node.output(0))) {
      obstacle = "it gives angles, which need every digit";
    }
    return obstacle != nullptr;
  });
  return obstacle;
}

void run_fp16(const PassContext& context) {
  Converter converter(context);
  std::vector<NodeId> casts;
  for (const StoredWeight& weight : converter.large_weights()) {
    context.progress.check();
    const Tensor& tensor = *weight.tensor;
    if (tensor.type == ElementType::float64) context.editor.skip(weight.value, "it is float64");
    if (tensor.type != ElementType::float32 || !converter.may_compute(weight.value) ||
        !converter.can_cast(weight.value, ElementType::float16) ||
        !converter.is_worth(weight, tensor.bytes() / 2)) {
      continue;
    }
    const char* obstacle = reader_obstacle(context.model, weight.value);
    if (obstacle == nullptr) obstacle = range_obstacle(tensor);
    if (obstacle != nullptr) {
      context.editor.skip(weight.value, obstacle);
      continue;
    }
    const LossyTensor half = rounded_to_half(weight.tensor);
    converter.record(weight, "rounded to float16", half.tensor->bytes(), half.loss);
    casts.push_back(converter.store_behind_cast(weight, half.tensor));
  }
  if (casts.empty()) return;
  if (context.options.at("scope") == "weights") {
    context.editor.note(
        "fp16 saves file size only: a runtime widens the weights as it loads them.");
  } else {
    compute_in_half(converter, casts);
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
    .least_cosine = 0.99,
};

}  // namespace tare
