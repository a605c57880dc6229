// Which bits each weight got, and which runtimes the result needs.
#pragma once

#include <string>

#include "core/pipeline/budget.h"

namespace tare {

std::string to_text(const PrecisionReport& report);

/// "The result needs ONNX Runtime, for MatMulNBits."
std::string needs_text(const Model& model);

}  // namespace tare
