// The course that int8 and int4 both take: choose weights, find scales, raise the opset, rewrite.
#pragma once

#include <functional>

#include "core/passes/precision/weight_roles.h"
#include "core/tensor/quantization.h"

namespace tare {

struct QuantizedWeight {
  WeightRole role;
  Grouping grouping;
  Quantized data;
};

/// Operators that read the quantized weight themselves, so that no runtime holds it as floats.
struct DirectForm {
  std::string_view name;
  /// The standard opset that it needs.
  int64_t opset = 0;
  /// Beyond that the readers are plain products of one orientation, or lookups.
  std::function<bool(const QuantizedWeight&)> fits;
  /// Replaces the readers, and returns how many bytes it stored.
  std::function<uint64_t(Converter&, Rewrite&, const QuantizedWeight&)> apply;
  /// What the user should know of it.
  std::string_view note;
};

struct QuantizationScheme {
  ElementType type = ElementType::int8;
  /// 0 for one scale a channel.
  uint64_t block = 0;
  /// Weights that it does not fit, or all if there is none, go behind a DequantizeLinear.
  std::optional<DirectForm> direct;
};

void quantize_weights(const PassContext& context, const QuantizationScheme& scheme);

}  // namespace tare
