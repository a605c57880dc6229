// The record of what replaced what. The Editor files it under the id of the old node or value,
// where later snapshots still have it. So an id of any earlier snapshot can be followed to today's:
//
//   MatMul, Add   -> Gemm          fused
//   second        -> first         merged with its twin
//   w, Transpose  -> w_transposed  folded
//
// A node that is gone because nothing needed it has no successor.
#pragma once

#include "core/ir/model.h"

namespace tare {

/// Those of these nodes and values that the model still has, and all that came from any of them,
/// over any number of edits. Each is listed once. Takes time in proportion to the record followed.
Successors follow_replacements(const Model& model, Successors earlier);

/// The node itself if it is still there, or else the last of those that replaced it, which gives
/// its result. An empty id if there is none.
NodeId successor_of(const Model& model, NodeId node);
/// The same for a value.
ValueId successor_of(const Model& model, ValueId value);

}  // namespace tare
