// Numbers as an array of the type that an input takes.
#pragma once

#include <functional>

#include "core/base/progress.h"
#include "core/measure/inputs/model_inputs.h"

namespace tare {

/// Asks for each element once, in order. The values must fit the type. Floats of under 16 bits, and
/// integers of under 8, get bit patterns that are valid but are not those values.
TensorPtr make_array(ElementType type, const Dims& dims,
                     const std::function<double(uint64_t index)>& value_at);

/// `array` in the input's type. Throws an Error that names both if the shape does not fit, or if
/// converting would change more than rounding does.
TensorPtr fit_array(const TensorPtr& array, const ModelInput& input, Progress& progress);

/// The same array. If it is large and in memory, it may move to a temporary file, so that memory
/// does not grow with the number of samples.
TensorPtr spilled_array(const TensorPtr& array);

}  // namespace tare
