// Most passes do what they can. A lower opset is a demand: a runtime that needs it takes no less.
#pragma once

#include "core/pipeline/optimize.h"

namespace tare {

/// Throws an Error that names the nodes in the way, and why, if the recipe asks for a lower opset
/// than `source` has and the outcome does not have it.
void require_lowered_opset(const Model& source, const Recipe& recipe, const Outcome& outcome);

}  // namespace tare
