// Finding the narrower types that hold every value of a tensor exactly.
#pragma once

#include <vector>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

/// Narrowest first. Reading stops at the first value that none of them holds, which for a trained
/// float32 weight is among the first few. A NaN counts as such, since casts need not keep its bits.
std::vector<ElementType> exact_narrower_types(const Tensor& tensor, Progress& progress);

}  // namespace tare
