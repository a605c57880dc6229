// Attributes inside a model's functions, which may refer to those of the calling node.
#pragma once

#include <vector>

#include "core/ir/model.h"

namespace tare {

/// The attributes of a node in a function's body, as they are for one call: each reference takes
/// the caller's value or else the function's default, and goes if there is neither.
std::vector<Attribute> bind_attributes(const std::vector<Attribute>& attributes, const Node& caller,
                                       const Function& function);

}  // namespace tare
