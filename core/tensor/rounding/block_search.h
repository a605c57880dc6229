// Quantizes a matrix in blocks, each on its best grid, with no data and in flat memory.
#pragma once

#include <optional>

#include "core/tensor/quantization.h"
#include "core/tensor/rounding/grid_search.h"

namespace tare {

/// The grouping's block divides the length of its axis. The scales are float16, unless that cannot
/// hold them. Reads the matrix once, and remembers the answer. Nothing if it holds a NaN or an
/// infinity.
std::optional<Quantized> quantized_by_search(const TensorPtr& matrix, Grouping grouping,
                                             GridKind kind, Progress& progress);

}  // namespace tare
