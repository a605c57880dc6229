// Follows an operand or the result of an attention block through the nodes that only move its
// elements, and works out the Layout at each step. Traced backward from the score product:
//
//   [batch] [head] [row] [depth]  <- Transpose <-  [batch] [row] [head] [depth]
//                                 <- Reshape   <-  [batch] [row] [head × depth]
#pragma once

#include <vector>

#include "core/passes/attention/graph_info.h"
#include "core/passes/attention/layout.h"

namespace tare::attention {

/// Values that hold the same elements, one node apart. The first is where the tracing began.
using ViewChain = std::vector<View>;

struct TraceOptions {
  /// Also trace through multiplications by a constant.
  bool scales = false;
  /// Also trace through the Expand or Tile that repeats heads in grouped-query attention.
  bool groups = false;
};

/// Goes from a value to its sources, within one graph.
ViewChain trace_backward(GraphInfo& info, const View& start, GraphId graph, TraceOptions options);
/// Goes from a value to its readers, and ends at the first value that has several.
ViewChain trace_forward(GraphInfo& info, const View& start);

}  // namespace tare::attention
