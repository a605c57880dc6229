// How the readers of a weight use its axes. Quantizing and sparsifying need to know which axis
// counts the output channels, and which is summed over:
//
//                        channel axis   summed axis
//   MatMul(x, w)         1              0
//   Gemm<transB>(x, w)   0              1
//   Conv(x, w)           0              1
//   Gather(w, ids)       0              1 (along a row)
//   LSTM(x, w, r)        1              2
#pragma once

#include "core/passes/precision/converter.h"

namespace tare {

struct WeightReader {
  /// A fused reader does more than one product or lookup, as an LSTM or a runtime's Attention does.
  enum class Kind : uint8_t { product, convolution, fused, table, fused_table };

  NodeId node;
  Kind kind = Kind::product;
  uint32_t input = 0;
  /// Axes of the weight as it is stored. A table's rows are its channels.
  size_t channel_axis = 0;
  size_t summed_axis = 0;

  bool is_lookup() const { return kind == Kind::table || kind == Kind::fused_table; }
  bool is_fused() const { return kind == Kind::fused || kind == Kind::fused_table; }
};

struct WeightRole {
  StoredWeight weight;
  /// Never empty; products come first.
  std::vector<WeightReader> readers;
  /// The Transpose, Identity and Cast nodes on the way to them, each after the one that it reads.
  std::vector<NodeId> views;
  /// Whether nothing but `readers` needs the weight, and no Cast lies on the way. Only then can the
  /// readers be replaced by operators that take the quantized form.
  bool is_plain = true;
};

/// The learned float32 and float16 weights that only products, convolutions and row lookups
/// read, and that may be changed. Records a skip for each other floating-point matrix.
std::vector<WeightRole> find_weight_roles(const Converter& converter);

}  // namespace tare
