// Equal outputs show that a result is right only if its changes had a chance to show in them.
#pragma once

#include "core/measure/pairing.h"
#include "core/measure/trial.h"

namespace tare {

/// One for each branch and loop body, to count how often it runs.
std::vector<Tap> coverage_taps(const Model& model);

/// Why these runs of the original prove nothing, and which inputs would; or "". `taps` are those of
/// coverage_taps(). The pairing is asked for only if there is a doubt.
std::string lack_of_evidence(const Model& original, const Recording& recording,
                             std::span<const Tap> taps,
                             const std::function<const Pairing&()>& pairing, Progress& progress);

}  // namespace tare
