// WAV, and the other sound files that libsndfile reads: FLAC, Ogg and MP3.
#pragma once

#include <filesystem>
#include <vector>

#include "core/base/progress.h"

namespace tare {

struct Sound {
  /// The mean of the channels, from -1 to 1. Never empty.
  std::vector<float> samples;
  int sample_rate = 0;
};

/// Throws an Error that names the file.
Sound read_sound(const std::filesystem::path& path, Progress& progress);

}  // namespace tare
