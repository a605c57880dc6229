// The nodes of an attention block from one product to the other, found by their operators alone.
#pragma once

#include <vector>

#include "core/passes/attention/scene.h"

namespace tare::attention {

struct Spine {
  /// From the product of queries and keys to the one with the values, each with the input by which
  /// it continues the one before.
  std::vector<Use> steps;
  /// Nodes beside those: the IsNaN of a guard, and a ReduceMax that steadies the Softmax.
  std::vector<NodeId> helpers;
};

/// Each way in which a Softmax lies between two products, since what is added to scores may be a
/// product too. Throws a Refusal if there is none.
std::vector<Spine> find_spines(Scene& scene, NodeId softmax);

}  // namespace tare::attention
