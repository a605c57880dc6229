// Small image and sound files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <stb/stb_image_write.h>

#include "tests/support/models.h"

namespace tare::testing {

inline void write_png(const std::filesystem::path& path, int height, int width,
                      const std::vector<uint8_t>& pixels) {
  const int channels = static_cast<int>(pixels.size()) / (height * width);
  stbi_write_png(path.c_str(), width, height, channels, pixels.data(), 0);
}

/// `table` is the palette or, if `has_masks`, the masks.
inline std::string bmp_file(int width, int height, int bits, bool has_masks,
                            const std::string& table, const std::string& rows) {
  const auto number = [](int64_t value, size_t bytes) {
    return std::string(reinterpret_cast<const char*>(&value), bytes);
  };
  return "BM" + std::string(8, '\0') + number(54 + std::ssize(table), 4) + number(40, 4) +
         number(width, 4) + number(height, 4) + number(1, 2) + number(bits, 2) +
         number(has_masks ? 3 : 0, 4) + std::string(20, '\0') + table + rows;
}

/// 16-bit PCM, with the channels of each frame together.
inline void write_wav(const std::filesystem::path& path, size_t rate, size_t channels,
                      const std::vector<int16_t>& samples) {
  const auto number = [](size_t value, size_t width) {
    return std::string(reinterpret_cast<const char*>(&value), width);
  };
  const std::string data(reinterpret_cast<const char*>(samples.data()), samples.size() * 2);
  write_file(path, "RIFF" + number(36 + data.size(), 4) + "WAVEfmt " + number(16, 4) +
                       number(1, 2) + number(channels, 2) + number(rate, 4) +
                       number(rate * channels * 2, 4) + number(channels * 2, 2) + number(16, 2) +
                       "data" + number(data.size(), 4) + data);
}

}  // namespace tare::testing
