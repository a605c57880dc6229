// Chooses each weight's precision by what a Study has measured.
//
//   a preset         its own bits, and the fast forms whose error allows them
//   ... that missed  more bits for the worst weights, until the error is within the bound
//   a size           the least error that fits; the result is laid out to the byte, and corrected
//   an error         the fewest bytes; the result is run on held-out samples, and corrected
#pragma once

#include "core/pipeline/optimize.h"

namespace tare {

/// The pass that the recipe's search is for, or null if there is none to do.
const Pass* searched_pass(const Recipe& recipe);

/// `start` is the outcome before any pass.
Outcome search_precisions(Outcome start, const Recipe& recipe, const WriteOptions& options,
                          Progress& progress);

}  // namespace tare
