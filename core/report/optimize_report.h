// The outcome of an optimization, for people and for scripts.
#pragma once

#include <string>
#include <vector>

#include "core/commands/optimize.h"

namespace tare {

std::string to_text(const commands::OptimizeResult& report);
std::string to_json(const commands::OptimizeResult& report);

}  // namespace tare
