// Raises a model's opset: for the `opset` pass, and for int8 and int4 when they need a later one.
#pragma once

#include "core/rewrite/pass.h"

namespace tare {

/// Converts every node, in every graph and function, and raises the IR version to match. If some
/// node cannot be converted, records why, changes nothing and returns false. Values keep their ids.
bool raise_opset(const PassContext& context, int64_t target);

}  // namespace tare
