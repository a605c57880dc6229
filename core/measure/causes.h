// Where a result's error arises, as opposed to where it shows. The original is run with a tap
// behind each node that the result has changed. The result is then run with the original's values
// imposed at those taps, so each changed part gets exact inputs, and what it makes of them is its
// own error.
#pragma once

#include "core/measure/pairing.h"
#include "core/measure/trial.h"

namespace tare {

struct Cause {
  /// Of the original. In a part that was fused, the node with the most weights.
  NodeId node;
  std::string name;
  std::string op_type;
  /// The value at which the error was taken.
  std::string value;
  /// Noise power over signal power.
  double error = 0;
  /// The part has other changed nodes with weights, and nothing tells their errors apart.
  bool is_shared = false;
};

/// The model with each value that QLinear operators pass on dequantized and quantized again, so
/// that it can be compared and imposed as floats. The same snapshot if it has none.
Snapshot with_float_checkpoints(const Snapshot& model);

/// In running order, and only those with any error. `plan` is the result's, and says which sample.
std::vector<Cause> find_causes(Trial& trial, const Snapshot& original, const Snapshot& result,
                               const Pairing& pairing, const RunPlan& plan);

}  // namespace tare
