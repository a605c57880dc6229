// A branch's initializer may have the name of an outer value. If another branch of the same node
// reads that value, ONNX Runtime hands it to both, although the rules of scope say otherwise.
// Renaming either value, or computing with the initializer, would then change the model's results.
#pragma once

#include "core/base/progress.h"
#include "core/ir/keep_list.h"
#include "core/ir/model.h"

namespace tare {

/// What must stay for each such name to mean what it did: the node with all that is in its
/// branches, and the outer value with its readers. Leaves out what neither an output nor anything
/// in `requested` needs.
KeepList find_shadowing(const Model& model, const Kept& requested, Progress& progress);

inline constexpr const char* shadowing_reason =
    "a branch's weight has the name of an outer value that another branch reads, and ONNX Runtime "
    "may take either";

}  // namespace tare
