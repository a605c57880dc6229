// Finds the nodes that carry an attention block's scores from one product to the other. It goes by
// operators alone; block.h then checks what they compute.
//
//   MatMul ─ Mul ─ Add ─┬─────────── Sub ─ Softmax ─┬─────── Where ─ MatMul     steps
//                       └ ReduceMax ─┘              └ IsNaN ─┘                  side nodes
#pragma once

#include <vector>

#include "core/passes/attention/graph_info.h"

namespace tare::attention {

struct ScorePath {
  /// Each node from the product of queries and keys to the product with the values, with the input
  /// at which the scores enter it.
  std::vector<Use> steps;
  /// Nodes that branch off and join again: a ReduceMax whose result is subtracted for numerical
  /// stability, and the IsNaN of a guard against NaN.
  std::vector<NodeId> side_nodes;
};

/// Every path through this Softmax. There may be several, since a bias that is added to the scores
/// can come from a product too. Throws a Refusal if there is none.
std::vector<ScorePath> find_score_paths(GraphInfo& info, NodeId softmax);

}  // namespace tare::attention
