#pragma once

#include <optional>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// The inputs that must be float16 if a node's first output is, by its schema's type constraints.
/// Nothing if that output cannot be.
std::optional<std::vector<size_t>> half_inputs(const Model& model, const Node& node);

}  // namespace tare
