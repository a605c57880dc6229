// Counts the arithmetic of one node from its shapes: a MatMul of [m, k] and [k, n] takes m×k×n.
#pragma once

#include <cstdint>
#include <optional>

#include "core/shapes/node_view.h"

namespace tare {

/// The multiply-adds of a matrix product, a convolution, an attention or a recurrent layer, and 0
/// for other operators. Empty if a shape is unknown, or if there is no formula for the operator.
std::optional<uint64_t> multiply_adds(const NodeView& view);

}  // namespace tare
