#pragma once

#include <string>

#include "core/pipeline/verify.h"

namespace tare {

/// "0.42 ms", "1.30 s".
std::string format_seconds(double seconds);

std::string to_text(const Verification& verification);
std::string to_json(const Verification& verification);

}  // namespace tare
