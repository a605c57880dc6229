// Quantizes a matrix in blocks, with the scale and zero point of least squared error for each. At
// four bits, the range of a block is seldom its best grid: a slightly narrower one clips an
// outlier, and rounds all the other values more finely.
#pragma once

#include "core/tensor/quantization.h"

namespace tare {

/// At 8 bits, a search or a zero point would gain next to nothing.
enum class BlockLevels : uint8_t { four_bits_with_zero_point, four_bits, eight_bits };

/// The grouping's block divides the length of its axis. The scales are float16, unless that cannot
/// hold them. Reads the matrix once, and remembers the answer. Nothing if it holds a NaN or an
/// infinity.
std::optional<Quantized> quantized_by_search(const TensorPtr& matrix, Grouping grouping,
                                             BlockLevels kind, Progress& progress);

}  // namespace tare
