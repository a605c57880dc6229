// What is in a model and why it is so large, for people and for scripts.
#pragma once

#include <string>

#include "core/commands/inspect.h"

namespace tare {

std::string to_text(const commands::InspectResult& report);
std::string to_json(const commands::InspectResult& report);

}  // namespace tare
