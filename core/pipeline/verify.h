// Verifies what passes and edits made of a model, by what they promise.
#pragma once

#include "core/measure/verifier.h"
#include "core/pipeline/history.h"

namespace tare {

/// The loosest fidelity among the passes that changed something.
Fidelity fidelity_of(const Outcome& outcome);

/// The history's model, with what its passes promise. Several lossy ones are allowed what the
/// coarsest of them is.
ResultToVerify result_to_verify(const History& history);

// These throw only if the options do not fit the model, or on a cancel. All else is in the verdict.

/// For a result whose passes are not known.
Verification verify(const Snapshot& original, const Snapshot& result, Fidelity fidelity,
                    const VerifyOptions& options, Progress& progress);
/// For what optimize() made of `original`, which lets it name the pass at fault.
Verification verify(const Snapshot& original, const Outcome& outcome, const VerifyOptions& options,
                    Progress& progress);
/// For the whole way from the model as it was opened. `written` is the history's model as it was
/// read from the files that are about to be saved, if there are any.
Verification verify(const History& history, const VerifyOptions& options, Progress& progress,
                    const Snapshot& written = nullptr);

}  // namespace tare
