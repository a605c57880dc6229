// Recognizes the files that people mistake for ONNX models.
#pragma once

#include <string_view>

namespace tare {

/// What a file that starts with these bytes is, and what to do about it; "" if it may be a model.
std::string_view foreign_format(std::string_view start);

}  // namespace tare
