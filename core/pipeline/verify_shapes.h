// Verifies a history in which the `shapes` pass changed the inputs, so that its two ends do not
// take the same ones.
#pragma once

#include "core/measure/verification.h"
#include "core/pipeline/history.h"

namespace tare {

/// Compares the ends of a history that take the same inputs. `is_last` if it leads to the result.
using CompareEnds = std::function<Verification(const History&, const VerifyOptions&, bool is_last)>;

/// Where sizes were only fixed, the original is run at those. Where it does not take the new sizes,
/// that step is tried by itself, and the ways to and from it are compared.
Verification verify_across_shapes(const History& history, const VerifyOptions& options,
                                  const CompareEnds& compare, Progress& progress);

/// The earliest model of a history that can stand as the original for its result, declared with the
/// result's inputs.
Snapshot comparable_start(const History& history, Progress& progress);

}  // namespace tare
