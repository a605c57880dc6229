// Rounds a convolution's weight so that the errors within each window cancel. Neighbouring pixels
// are alike, so what reaches the output is mostly the sum of a window's errors.
//
// Values:   0.4  1.3  2.4      sum 4.1
// Nearest:  0    1    2        sum 3
// Balanced: 1    1    2        sum 4
#pragma once

#include "core/tensor/quantization.h"

namespace tare {

/// Other levels for the same `scales`, which have no zero points. Each run of `window` values of
/// `source` is one window.
LossyTensor balanced_levels(const TensorPtr& source, const TensorPtr& scales, Grouping grouping,
                            Levels levels, size_t window);

}  // namespace tare
