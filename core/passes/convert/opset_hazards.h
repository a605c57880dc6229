// Finds the nodes that are written the same at a later opset, but that ONNX Runtime then computes
// differently or does not load. Schemas do not show these cases.
#pragma once

#include "core/shapes/node_view.h"

namespace tare {

/// For an AveragePool, which gets another kernel at opset 19. Where padding counts, the new kernel
/// of ONNX Runtime 1.24 divides by another number if `ceil_mode` is set, if the pads are not all
/// the same, or if the window is larger than the input.
bool averages_padding_differently(const Model& model, const NodeView& pool);

/// For a pooling node: whether `ceil_mode` can add a window that holds nothing of the input. From
/// opset 22 on, the specification leaves it out.
bool may_start_window_in_padding(const NodeView& pool);

/// For a DequantizeLinear of int8 values with one scale. ONNX Runtime quantizes again behind a
/// Transpose or the like that follows. From opset 21 on, version 1.32 gives that QuantizeLinear a
/// signed output type and then an unsigned zero point, and rejects its own graph.
bool is_signed_before_layout_change(const Model& model, const NodeView& dequantize);

}  // namespace tare
