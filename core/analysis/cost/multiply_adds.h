#pragma once

#include <cstdint>
#include <optional>

#include "core/shapes/node_view.h"

namespace tare {

/// Of a matrix product, a convolution, an attention or a recurrent layer; 0 for other operators;
/// nothing if a shape that it depends on is not known.
std::optional<uint64_t> multiply_adds(const NodeView& view);

}  // namespace tare
