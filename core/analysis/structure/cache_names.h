// ONNX does not record which output of a decoder is fed back to which input. Their names do.
#pragma once

#include <string>

namespace tare {

/// What is left of a name without the words that tell a cache's input from its output. It is the
/// same for "present.0.key" and "past_key_values.0.key".
std::string cache_name(const std::string& name);

}  // namespace tare
