// Moves arithmetic to float16, once the weights are stored in it:
//
//   Before: h = MatMul(x, Cast(w16)); r = Relu(h); y = Softmax(r)
//   After:  h16 = MatMul(Cast(x), w16); r16 = Relu(h16); y = Softmax(Cast(r16))
//
// Products and convolutions lead: they convert their other inputs. Cheap operators follow if all
// their inputs are float16 already. Everything else stays in float32. So masks, positions and size
// arithmetic, which no weight feeds, never lose range or precision.
#pragma once

#include "core/passes/precision/converter.h"

namespace tare {

/// `casts` are the nodes that widen the weights. Every graph keeps its inputs and outputs. A
/// node is left as it is if `stays_float32` holds for one of its outputs.
void compute_in_half(Converter& converter, const std::vector<NodeId>& casts,
                     const std::function<bool(ValueId)>& stays_float32);

}  // namespace tare
