// The outcome of merging or sharing, for people and for scripts.
#pragma once

#include <string>

#include "core/commands/optimize.h"

namespace tare {

std::string to_text(const commands::CombineResult& report);
std::string to_json(const commands::CombineResult& report);

}  // namespace tare
