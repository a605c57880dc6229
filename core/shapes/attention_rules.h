// The output shapes of fused attention. libonnx does not know ONNX Runtime's MultiHeadAttention, so
// without this rule everything after a fused block would have an unknown type and shape.
#pragma once

#include <vector>

#include "core/shapes/node_view.h"

namespace tare {

/// The result and the two caches of Attention or MultiHeadAttention, or the result of ONNX
/// Runtime's RotaryEmbedding. Empty for other nodes, and for operands that are packed or not known
/// well enough.
std::vector<Fact> attention_outputs(const NodeView& view, Expressions& expressions);

}  // namespace tare
