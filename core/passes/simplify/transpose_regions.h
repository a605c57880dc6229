// Lets elementwise nodes work on data that has not been transposed, where that leaves fewer
// Transposes:
//
//   Transpose(a)   Transpose(b)
//        |              |                a     b
//       Relu            |                |     |
//        +----- Add ----+      ->       Relu   |
//                |                       +-Add-+
//            Transpose, back
//
// The region is the connected nodes that can work in any order of axes. Each value that enters or
// leaves it gains a Transpose, loses one, or needs none.
#pragma once

#include <optional>
#include <vector>

#include "core/rewrite/rewrite.h"

namespace tare {

/// For each axis of a Transpose's result, the axis that it is in the input.
using AxisOrder = std::vector<int64_t>;

/// Nothing unless the node is a Transpose whose order is known, and which may be removed.
std::optional<AxisOrder> movable_transpose(const Rewriter& rewriter, NodeId node, GraphId graph);

/// Makes a Gemm read `value` as its first or second operand, and transposes that the other way.
void read_transposed(Rewriter& rewriter, Rewrite& rewrite, const Use& use, ValueId value);

class TransposePusher {
 public:
  explicit TransposePusher(Rewriter& rewriter) : rewriter_(rewriter) {}

  /// Pushes a Transpose through its readers, if that pays. Returns whether it did.
  bool push(NodeId transpose, const AxisOrder& order);

 private:
  Rewriter& rewriter_;
  /// The place of each node in the running order that the pass found.
  std::vector<size_t> positions_;
};

}  // namespace tare
