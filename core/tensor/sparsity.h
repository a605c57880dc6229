// Zeroing the values of least magnitude, in tensors of a float-sized type, and storing the rest.
#pragma once

#include "core/base/progress.h"
#include "core/tensor/lossy.h"

namespace tare {

/// The threshold below which that share of the values lie, or fewer where magnitudes are equal. For
/// a large tensor it comes from a histogram, and may be 0.1% lower. The answer is remembered.
double magnitude_at_share(const Tensor& tensor, double share, Progress& progress);

LossyTensor zeroed_below(const TensorPtr& source, double threshold);

/// Keeps the two largest of every four neighbours along an axis whose length four divides.
LossyTensor two_of_four_zeroed(const TensorPtr& source, size_t axis);

/// Reads the tensor to count what is not zero. Null unless that, with its indices, is smaller.
SparseTensorPtr sparse_form(const TensorPtr& dense, Progress& progress);

}  // namespace tare
