// Works around a quirk of ONNX Runtime. A branch's initializer may have the name of an outer value:
//
//   w = ...
//   If(c) { a = Add(x, w) }                     reads the outer w
//         { initializer w;  b = Mul(x, w) }     should read its own w
//
// If another branch of the same node reads the outer value, ONNX Runtime gives it to both. Renaming
// either value, or computing with the initializer, would then change the model's results.
#pragma once

#include "core/base/progress.h"
#include "core/ir/keep_list.h"
#include "core/ir/model.h"

namespace tare {

/// What must stay unchanged for each such clash: the node with everything in its branches, and the
/// outer value with its readers. Dead code is left out, unless `requested` keeps it.
KeepList find_shadowing(const Model& model, const Kept& requested, Progress& progress);

inline constexpr const char* shadowing_reason =
    "a branch's weight has the name of an outer value that another branch reads, and ONNX Runtime "
    "may take either";

}  // namespace tare
