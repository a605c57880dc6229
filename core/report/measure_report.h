// Profiles and values, for people and for scripts.
#pragma once

#include <string>

#include "core/commands/measure.h"

namespace tare {

std::string to_text(const commands::ProfileResult& result);
std::string to_json(const commands::ProfileResult& result);

std::string to_text(const commands::ValuesResult& result);
std::string to_json(const commands::ValuesResult& result);

}  // namespace tare
