// Writes the target of a Reshape as a constant, although some sizes are known only at run time:
//
//   [batch, length, 768] to [batch, length, 12, 64]    [0, 0, 12, 64]
//   [batch, length, 768] to [batch × length, 768]      [-1, 768]
#pragma once

#include <optional>
#include <vector>

#include "core/shapes/expressions.h"

namespace tare {

/// A constant target with which Reshape turns `from` into `to` at every size, using 0 to copy a
/// dimension and -1 for the rest. `to` may hold a -1 already, and `from` may be unknown.
std::optional<std::vector<int64_t>> constant_target(const std::optional<Exprs>& from,
                                                    const Exprs& to);

}  // namespace tare
