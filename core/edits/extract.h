// Cuts the part between chosen values out of a model.
#pragma once

#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/editor.h"

namespace tare {

/// The model that computes `outputs` from `inputs`, all values of the main graph. With no inputs,
/// those of the model that are needed stay; with no outputs, the model's own do. Throws an Error
/// that names any further input that the outputs depend on.
Edit extract(const Snapshot& model, const std::vector<ValueId>& inputs,
             const std::vector<ValueId>& outputs, Progress& progress);

/// The main graph's values of these names. Throws an Error for one that it does not have.
std::vector<ValueId> find_values(const Model& model, const std::vector<std::string>& names);

}  // namespace tare
