// Reads either product of an attention block, a MatMul or an Einsum, as a batch of matrix products.
// The rest of the pass then need not know which it was:
//
//   Einsum("bqhd,bkhd->bhqk", q, k)    left: q's axes 0, 2, 1, 3    right: k's axes 0, 2, 3, 1
#pragma once

#include <vector>

#include "core/passes/attention/graph_info.h"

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

/// Queries × keys, and probabilities × values. Both throw a Refusal unless the operands and the
/// result all have the same rank, from 2 to 4.
Product read_score_product(const GraphInfo& info, NodeId node);
Product read_value_product(const GraphInfo& info, const Use& probabilities);

}  // namespace tare::attention
