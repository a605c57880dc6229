// ONNX Runtime's CPU provider computes most float16 operators in float32, which hides an overflow
// that a GPU would have. So the result is run once more, with a tap behind every such operator in
// every graph.
#pragma once

#include "core/measure/pairing.h"
#include "core/measure/trial.h"

namespace tare {

bool computes_in_half(const Model& model);

struct HalfOverflow {
  /// Of the result: the first whose output is infinite where the original's is not.
  NodeId node;
  /// What that value reaches in the original, or 0 if that is not known.
  double size = 0;
};

std::optional<HalfOverflow> find_half_overflow(Trial& trial, const Snapshot& original,
                                               const Snapshot& result,
                                               const std::function<const Pairing&()>& pairing,
                                               const RunPlan& plan);

}  // namespace tare
