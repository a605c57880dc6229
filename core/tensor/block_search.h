// Quantizes a matrix in blocks, with the scale and zero point of least squared error for each. At
// four bits, the range of a block is seldom its best grid: a slightly narrower one clips an
// outlier, and rounds all the other values more finely.
#pragma once

#include "core/tensor/quantization.h"

namespace tare {

/// `bits` is 4 or 8, and the grouping's block divides the length of its axis. At 8 bits a search
/// gains next to nothing, so those blocks are symmetric. The scales are float16, unless that cannot
/// hold them. Reads the matrix once, and remembers the answer. Nothing if it holds a NaN or an
/// infinity.
std::optional<Quantized> quantized_by_search(const TensorPtr& matrix, Grouping grouping, int bits,
                                             Progress& progress);

}  // namespace tare
