// Finds the scale and zero point of least squared error for a block of weights. At four bits, the
// range of a block is seldom its best grid: a slightly narrower one clips an outlier, and rounds
// all the other values more finely.
#pragma once

#include <cstdint>

#include "core/tensor/element_type.h"
#include "core/tensor/rounding/kernels_matrix.h"

namespace tare {

/// From 7 bits on, a search or a zero point would gain next to nothing. Seven bits are the levels
/// within ±64: on x86 without VNNI, ONNX Runtime sums pairs of uint8 × int8 products in 16 bits,
/// and larger levels would saturate there.
enum class GridKind : uint8_t { four_bits_with_zero_point, four_bits, seven_bits, eight_bits };

Levels levels_of(GridKind kind);

/// Each lane of `values` is a block, and each row has one `importance`, of at most 1. The scales
/// are rounded to float16 or float32 before they are judged, as a runtime will see them.
Grid best_grid(std::span<const PerBlock> values, std::span<const float> importance, GridKind kind,
               ElementType scale_type);

/// Whether float16 has the range and the digits for the scales of a weight with this largest
/// magnitude.
bool half_holds_scales(float largest, GridKind kind);

}  // namespace tare
