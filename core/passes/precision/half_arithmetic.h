// Moves arithmetic to float16, starting from the weights. Products take it up, cheap operators
// follow if all their inputs are float16 already, and everything else stays in float32. So masks,
// positions and size arithmetic, which no weight feeds, never lose range or digits.
#pragma once

#include "core/passes/precision/converter.h"

namespace tare {

/// `casts` are the nodes that widen the weights. Every graph keeps its inputs and outputs. A
/// node is left as it is if `stays_float32` holds for one of its outputs.
void compute_in_half(Converter& converter, const std::vector<NodeId>& casts,
                     const std::function<bool(ValueId)>& stays_float32);

}  // namespace tare
