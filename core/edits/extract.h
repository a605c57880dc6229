// Cuts the part between chosen values out of a model.
#pragma once

#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/editor.h"

namespace tare {

/// What to do if several nested graphs have a value of one name.
enum class Namesakes : uint8_t { refused, any };

/// The model that computes `outputs` from `inputs`. They may lie in a branch or a loop's body, and
/// in the graphs around it. With no inputs, those of the model that are needed stay; with no
/// outputs, those of the innermost graph do. Throws an Error that names any further input that the
/// outputs depend on. Runs the model if a type cannot be inferred.
Edit extract(const Snapshot& model, const std::vector<ValueId>& inputs,
             const std::vector<ValueId>& outputs, Progress& progress);

/// The values of these names, in the main graph if it has them. "then_branch:x" chooses among
/// nested graphs. Throws an Error for a name that fits none, or several.
std::vector<ValueId> find_values(const Model& model, const std::vector<std::string>& names,
                                 Namesakes namesakes = Namesakes::refused);

}  // namespace tare
