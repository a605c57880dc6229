#pragma once

#include <string>

#include "core/pipeline/verify.h"

namespace tare {

/// "0.42 ms", "1.30 s".
std::string format_seconds(double seconds);

/// "KL divergence".
std::string_view measure_label(Measure measure);
/// ", batch=2, length=16".
std::string sizes_text(const InputSizes& sizes);
/// "On 8 given samples, batch=1."
std::string conditions_text(const Verification& verification);

std::string to_text(const Verification& verification);
std::string to_json(const Verification& verification);

}  // namespace tare
