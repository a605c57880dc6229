// Tensors that are computed from others each time they are read, so that making one costs nothing
// and the work happens while saving, in chunks.
#pragma once

#include <functional>
#include <span>

#include "core/tensor/tensor.h"

namespace tare {

/// Fills `out` with the elements from index `first` on.
using ElementSource = std::function<void(uint64_t first, std::span<double> out)>;

/// Rounds what `source` gives to float32, float64, int8 or uint8. The source may be called from
/// several threads.
TensorPtr computed(ElementType type, Dims dims, ElementSource source);
TensorPtr converted(const TensorPtr& tensor, ElementType type);

}  // namespace tare
