#pragma once

#include <string>

#include "core/commands/inspect.h"

namespace tare {

std::string to_text(const commands::DiffResult& report);
std::string to_json(const commands::DiffResult& report);

}  // namespace tare
