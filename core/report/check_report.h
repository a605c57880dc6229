#pragma once

#include <string>

#include "core/commands/check.h"

namespace tare {

/// "TensorRT 10.15 will not run this model."
std::string summarize(const commands::CheckResult& result);
/// "Will not run", "Goes to the CPU", "Cannot tell" or "Note".
std::string_view effect_heading(Effect effect);
/// "--with unroll", "--preset simplify (leaves 2 nodes)", or "" without a cure.
std::string cure_text(const TargetFinding& finding);

std::string to_text(const commands::CheckResult& result);
std::string to_json(const commands::CheckResult& result);

}  // namespace tare
