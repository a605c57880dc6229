// How far libonnx's inference of a node can be relied on for rewriting.
//
// It and ONNX Runtime disagree on the sizes of some operators: Resize rounds in another precision,
// pooling treats its last window differently, Einsum broadcasts. So only listed operators count.
#pragma once

#include "core/shapes/node_view.h"

namespace tare {

enum class Reliability : uint8_t { type, rank, sizes };

Reliability inference_reliability(const Model& model, const NodeView& view);

}  // namespace tare
