#pragma once

#include <string>
#include <vector>

#include "core/commands/inspect.h"

namespace tare {

std::string to_text(const commands::DuplicatesResult& report);
std::string to_json(const commands::DuplicatesResult& report);

}  // namespace tare
