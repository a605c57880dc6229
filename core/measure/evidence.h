// Equal outputs show that a result is right only if its changes had a chance to show in them: each
// changed node must have run, and must lead, through code that ran, to an output that tells
// something.
#pragma once

#include <set>

#include "core/measure/pairing.h"
#include "core/measure/trial.h"

namespace tare {

/// One for each branch and loop body, to count how often it runs.
std::vector<Tap> coverage_taps(const Model& model);
/// The graphs of those taps that none of these runs entered.
std::set<GraphId> idle_graphs(std::span<const Tap> taps, std::span<const SampleRun> runs);

/// It costs a look at every weight, so it is asked for only if there is a doubt.
using LazyPairing = std::function<const Pairing&()>;

// Each of these says why the runs prove nothing, and which inputs would; or gives "".

/// `model` is the pairing's original.
std::string why_changes_never_ran(const Model& model, const std::set<GraphId>& idle,
                                  const LazyPairing& pairing, Progress& progress);
/// That, or the outputs hide the changes. There is one run for each sample.
std::string lack_of_evidence(const Model& model, std::span<const Sample> samples,
                             std::span<const SampleRun> runs, const std::set<GraphId>& idle,
                             const LazyPairing& pairing, Progress& progress);

}  // namespace tare
