// Transposing a matrix, and comparing it with another's transpose, in flat memory. All functions
// here take tensors of rank two that are not empty, and whose elements are whole bytes.
#pragma once

#include <cstdint>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

/// Computed as it is read.
TensorPtr transposed(const TensorPtr& matrix);

/// A hash of a few elements that is the same for a matrix and its transpose.
uint64_t diagonal_sample(const Tensor& matrix);

/// A hash of all elements, and the hash that the transpose would have, from one reading.
struct TransposeFingerprint {
  uint64_t own = 0;
  uint64_t transposed = 0;
};
TransposeFingerprint transpose_fingerprint(const Tensor& matrix, Progress& progress);

/// Compares every element, tile by tile, and remembers a match.
bool is_transpose(const Tensor& left, const Tensor& right, Progress& progress);

}  // namespace tare
