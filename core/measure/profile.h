// Where a model's time goes, on the file's own nodes, whatever the runtime fused or renamed.
#pragma once

#include "core/analysis/structure/layers.h"
#include "core/measure/trial.h"

namespace tare {

struct Profile {
  Snapshot model;
  /// Of one run, with the runtime's optimizations on and its profiler off.
  double seconds = 0;
  /// By node id. Of several nodes that became one kernel, the one that does the most work has all
  /// its time. A node with subgraphs has only what is not spent in them.
  std::vector<double> node_seconds;
  InputSizes sizes;
};

/// By layer id: a figure that is given by node id, summed over each layer and those within it.
std::vector<double> sum_by_layer(const Layers& layers, std::span<const double> by_node);

/// Runs the trial's first sample. `threads` may be 0, which leaves that to the runtime.
Profile profile_model(Trial& trial, const Snapshot& model, int threads);

}  // namespace tare
