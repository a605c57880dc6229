// The nodes that stand for a quantized weight. Before, y = MatMul(x, w) or e = Gather(w, ids).
//
//   folded         y = MatMul(x, Cast(levels) * scales)
//                  A runtime computes that once, on loading, so it is as fast as before.
//   dequantized    y = MatMul(x, DequantizeLinear(levels, scales)); `blocked` has searched blocks
//   lookup         e = Cast(Gather(levels, ids)) * Gather(scales, ids)
//   nbits          y = MatMulNBits(x, levels, scales)
//                  e = GatherBlockQuantized(Reshape(levels), ids, scales)
//   dynamic        q, s, z = DynamicQuantizeLinear(x)
//                  y = Cast(MatMulInteger(q, levels, z)) * (s * scales)
//   static_inputs  see static_int8.h
#pragma once

#include "core/passes/precision/rounding.h"

namespace tare {

struct QuantizedWeight {
  const WeightRole& role;
  Scheme scheme;
  RoundedWeight rounded;
};

// Each of these replaces the weight or its readers, and returns how many bytes it stored.

uint64_t store_folded(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight);
uint64_t store_dequantized(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight);
uint64_t store_for_nbits(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight);
/// Also the form `lookup`, which is this with no product among the readers.
uint64_t store_for_integers(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight);

}  // namespace tare
