// An estimate of what running a model takes, from its shapes alone.
//
// It assumes a runtime that computes constant expressions once and keeps the results, runs nodes
// one by one in their stored order, and frees each value after its last reader. Scratch space and
// the runtime's own overhead are not counted.
//
// Some shapes are known only at run time, such as the length of synthesized speech. What depends on
// them is left out of the sums, and each sum that lacks something is marked as a lower bound.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/cost/input_sizes.h"
#include "core/analysis/structure/layers.h"
#include "core/base/progress.h"

namespace tare {

struct Cost {
  /// The elements of stored weights, each counted for the node that first reads it.
  uint64_t parameters = 0;
  /// Of matrix products, convolutions, attention and recurrent layers.
  uint64_t multiply_adds = 0;
  /// The size of the outputs.
  uint64_t activation_bytes = 0;
  /// Whether a part of that figure is unknown. If the figure is 0, all of it is.
  bool lacks_multiply_adds = false;
  bool lacks_activation_bytes = false;

  bool is_lower_bound() const { return lacks_multiply_adds || lacks_activation_bytes; }
  Cost& operator+=(const Cost& other);
};

struct MemoryStep {
  NodeId node;
  /// The activations that are alive while it runs.
  uint64_t live_bytes = 0;
};

struct CostEstimate {
  /// The input sizes that the estimate assumes.
  InputSizes sizes;
  /// By node id.
  std::vector<Cost> nodes;
  /// Counts the more expensive branch of an If, and a loop's body once.
  Cost total;
  /// The weights that a runtime holds, with those that it computes from stored ones.
  uint64_t weight_bytes = 0;
  uint64_t peak_activation_bytes = 0;
  /// Whether that figure leaves out values of unknown size.
  bool lacks_weight_bytes = false;
  bool lacks_peak_bytes = false;
  /// In running order; a subgraph's nodes come before the node that holds it.
  std::vector<MemoryStep> steps;
  /// Sentences on what is left out because it is not known.
  std::vector<std::string> unknowns;

  uint64_t memory_bytes() const { return weight_bytes + peak_activation_bytes; }
  bool lacks_memory_bytes() const { return lacks_weight_bytes || lacks_peak_bytes; }
  /// Whether any of the figures is.
  bool is_lower_bound() const { return total.is_lower_bound() || lacks_memory_bytes(); }
};

/// Reads no large weight.
CostEstimate estimate_cost(const Model& model, const InputSizes& chosen, Progress& progress);

/// The cost of each layer, by layer id, including the layers within it.
std::vector<Cost> layer_costs(const Layers& layers, const CostEstimate& estimate);

/// "1.2 k", "124.4 M", "5.60 G": for parameters and multiply-adds.
std::string format_quantity(uint64_t count);

/// A figure of an estimate: "5.6 G", "at least 5.6 G", or "unknown" for a lower bound of 0.
std::string format_estimate(uint64_t amount, bool is_lower_bound, std::string (*format)(uint64_t));

}  // namespace tare
