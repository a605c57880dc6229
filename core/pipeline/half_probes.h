// ONNX Runtime's CPU provider computes float16 graphs in float32, which hides the overflows that a
// GPU would have. Probes bring them to light.
#pragma once

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct HalfProbes {
  /// Each output is the largest finite magnitude in a float16 value of the main graph.
  Snapshot model;
  /// The labels of the nodes that produce those values, in running order.
  std::vector<std::string> nodes;
};

HalfProbes half_probes(const Snapshot& model, Progress& progress);

}  // namespace tare
