// Chooses numbers for the input dimensions that a model leaves open, such as "batch", since an
// estimate or a test run needs concrete sizes.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/ir/model.h"

namespace tare {

/// By the dimension's name, or by "INPUT[AXIS]" if it has none.
using InputSizes = std::map<std::string, int64_t>;

/// Every open dimension, at its size in `chosen` or else at a small typical one: 1 for a batch,
/// 224 for the sides of an image, 16 otherwise.
InputSizes input_sizes(const Model& model, const InputSizes& chosen = {});

/// Throws a UsageError if `chosen` names a dimension that the model does not leave open.
void require_open_dimensions(const Model& model, const InputSizes& chosen);

}  // namespace tare
