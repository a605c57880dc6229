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
