// How far libonnx's inference of a node can be relied on for rewriting.
//
// It and ONNX Runtime disagree on the sizes of some operators: Resize rounds in another precision,
// pooling treats its last window differently, Einsum broadcasts. So only listed operators count.
#pragma once

#include "core/shapes/node_view.h"

namespace tare {

enum class Reliability : uint8_t { type, rank, sizes };

Reliability inference_reliability(const Model& model, const NodeView& view);

/// ONNX Runtime 1.24 does not reduce a negative axis of an empty input. Takes from the output of a
/// reduction what would then be untrue.
void doubt_empty_reduction(const NodeView& view, Expressions& math, Fact& output);

}  // namespace tare
