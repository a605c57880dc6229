// How much of libonnx's inference for a node a rewrite may rely on.
//
// libonnx and ONNX Runtime disagree on the output sizes of some operators: Resize rounds in another
// precision, pooling treats its last window differently, Einsum broadcasts. So sizes are believed
// only for operators on which the two are known to agree.
#pragma once

#include "core/shapes/node_view.h"

namespace tare {

/// What may be believed: only the element type, also the rank, or also every size.
enum class Reliability : uint8_t { type, rank, sizes };

Reliability inference_reliability(const Model& model, const NodeView& view);

/// ONNX Runtime 1.24 does not reduce a negative axis of an empty input. Unless the input is known
/// to have elements, this drops from `output` the sizes that would then be wrong.
void doubt_empty_reduction(const NodeView& view, Expressions& math, Fact& output);

}  // namespace tare
