#pragma once

#include <filesystem>

namespace tare::testing {

/// Makes a folder that is laid out as an encoder-decoder export: an encoder, and one decoder
/// without and with past, which hold the same weights.
void write_speech_models(const std::filesystem::path& folder);

}  // namespace tare::testing
