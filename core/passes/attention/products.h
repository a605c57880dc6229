// A MatMul or an Einsum, read as a product of matrices that has the scores on one side.
#pragma once

#include <vector>

#include "core/passes/attention/scene.h"

namespace tare::attention {

struct Matrices {
  ValueId value;
  /// The value's axes in the order in which MatMul would have them.
  std::vector<size_t> axes;
};

struct Product {
  Matrices left, right, result;
};

bool is_product(const Node& node);

/// These throw a Refusal unless the three tensors have two, three or four axes alike.
Product read_scoring_product(const Scene& scene, NodeId node);
Product read_weighing_product(const Scene& scene, const Use& probabilities);

}  // namespace tare::attention
