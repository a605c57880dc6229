// Asks the runtime whether edits stop a model from loading or running. Schemas do not tell: a
// runtime lacks kernels for some types and opsets, and infers shapes in its own way.
#pragma once

#include <string>

#include "core/analysis/cost/input_sizes.h"
#include "core/rewrite/pass.h"

namespace tare {

/// The model with the edits so far, which may then go on.
Snapshot edited_so_far(const PassContext& context);

/// The runtime's reason, if it loads the model as the pass found it, and not as it is now.
/// Otherwise "", also if there is no runtime to ask.
std::string new_load_failure(const PassContext& context);

/// Whether the model as it is now is seen to run, on generated inputs of these sizes.
bool runs_at(const PassContext& context, const InputSizes& sizes);

}  // namespace tare
