// Lowers a model's opset, in three steps: operators that the older opset lacks are spelled out,
// nodes whose form changed are converted, and the result is checked against the older schemas and
// loaded in the runtime.
#pragma once

#include "core/passes/convert/opset_upgrades.h"
#include "core/rewrite/pass.h"

namespace tare {

inline constexpr Option<int64_t> opset_wanted{
    {.name = "version",
     .summary = "The opset to raise or lower the model to",
     .default_value = "21",
     .least = 9,
     .most = newest_target_opset}};

/// Converts every node, in every graph and function, and lowers the IR version as far as the model
/// allows. If some nodes cannot be converted, records why for each, and changes nothing.
void lower_opset(const PassContext& context, int64_t target);

}  // namespace tare
