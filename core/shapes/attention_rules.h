// The results of fused attention. libonnx does not know ONNX Runtime's operator, and all that
// follows a block would be of unknown type and shape without these.
#pragma once

#include <vector>

#include "core/shapes/node_view.h"

namespace tare {

/// The result and the two caches of Attention or MultiHeadAttention. Empty for other nodes, and
/// for operands that are packed or not known well enough.
std::vector<Fact> attention_outputs(const NodeView& view, Expressions& expressions);

}  // namespace tare
