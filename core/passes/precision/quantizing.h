// The steps that int8 and int4 share: choose the weights, find their scales, raise the opset if
// needed, and rewrite. A weight ends up in one of three forms:
//
//   dequantized   y = MatMul(x, DequantizeLinear(levels, scales))
//   folded        y = LSTM(x, Mul(Cast(levels), scales)), which a runtime computes once, on
//   loading.
//                 Fused operators then prepare their weight as before, and any opset from 7 has it.
//   direct        y = MatMulNBits(x, levels, scales), or another operator that reads the levels
#pragma once

#include <functional>

#include "core/passes/precision/weight_roles.h"
#include "core/tensor/quantization.h"

namespace tare {

struct QuantizedWeight {
  WeightRole role;
  /// int8 or int4.
  ElementType type = ElementType::int8;
  Grouping grouping;
  Quantized data;
};

/// Operators that read the quantized weight themselves, so that no runtime holds it as floats.
struct DirectForm {
  std::string_view name;
  /// The standard opset that it needs.
  int64_t opset = 0;
  /// Whether the form can hold this weight. The readers are already known to be lookups, or plain
  /// x·W products that agree on the channel axis.
  std::function<bool(const WeightRole&, uint64_t block)> fits;
  /// Replaces the readers, and returns how many bytes it stored.
  std::function<uint64_t(Converter&, Rewrite&, const QuantizedWeight&)> apply;
  /// A sentence for the user about this form.
  std::string_view note;
  /// It takes blocks from quantized_by_search(), also at 8 bits.
  bool takes_searched_blocks = false;
};

struct QuantizationScheme {
  ElementType type = ElementType::int8;
  /// How many values share a scale at 4 bits, or in searched blocks. Otherwise each output channel
  /// has one.
  uint64_t block = 32;
  /// The first of these that fits a weight is used.
  std::vector<DirectForm> direct;
  /// Whether the other weights of 8 bits take the folded form, and not a DequantizeLinear.
  bool folds = false;
};

void quantize_weights(const PassContext& context, const QuantizationScheme& scheme);

}  // namespace tare
