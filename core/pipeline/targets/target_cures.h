// Finds the passes that remove a target's findings. A cure is never guessed: the passes are tried
// in memory, and the result is checked again.
#pragma once

#include "core/pipeline/optimize.h"
#include "core/pipeline/targets/target_check.h"

namespace tare {

/// Gives each finding the fewest options that remove it, or else most of its nodes.
void find_cures(const Snapshot& model, const Target& target, std::vector<TargetFinding>& findings,
                Progress& progress);

/// optimize() for a target that steers the passes. Adds the cures that are not lossy to the recipe,
/// and notes in the plan what was added, and what is left.
Outcome optimize_with_cures(const Snapshot& model, Recipe recipe,
                            const std::filesystem::path& destination, Progress& progress,
                            WriteOptions options);

}  // namespace tare
