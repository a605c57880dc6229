// BMP without compression: a palette for up to 8 bits, and masks for 16, 24 and 32.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "core/io/arrays/pixels.h"

namespace tare {
namespace {

/// Little-endian. What lies past the end counts as 0.
uint32_t bmp_number(std::string_view file, size_t offset, size_t width) {
  uint32_t number = 0;
  if (offset < file.size()) file.copy(reinterpret_cast<char*>(&number), width, offset);
  return number;
}

uint16_t masked_level(uint32_t pixel, uint32_t mask) {
  if (mask == 0) return UINT16_MAX;
  const int shift = std::countr_zero(mask);
  return static_cast<uint16_t>(uint64_t{(pixel & mask) >> shift} * UINT16_MAX / (mask >> shift));
}

template <bool Decodes>
std::optional<Pixels> read_bmp(std::string_view file) {
  constexpr uint32_t plain = 0;
  constexpr uint32_t masked = 3;
  const auto field = [&](size_t offset, size_t width = 4) {
    return bmp_number(file, offset, width);
  };
  const size_t start = field(10);
  const size_t header = field(14);
  const bool is_old = header == 12;
  const int64_t width = static_cast<int32_t>(is_old ? field(18, 2) : field(18));
  // Rows go from the bottom up, unless the height is negative.
  const int64_t rows = static_cast<int32_t>(is_old ? field(20, 2) : field(22));
  const int64_t height = std::abs(rows);
  const size_t bits = field(is_old ? 24 : 28, 2);
  const uint32_t coding = is_old ? plain : field(30);
  const size_t row_bytes = (width * bits + 31) / 32 * 4;
  if (width <= 0 || height == 0 || height > INT32_MAX || (coding != plain && coding != masked) ||
      std::ranges::count(std::array<size_t, 6>{1, 4, 8, 16, 24, 32}, bits) == 0 ||
      start > file.size() || (file.size() - start) / height < row_bytes)
    return std::nullopt;
  Pixels image{static_cast<int>(height), static_cast<int>(width)};
  if (!Decodes) return image;

  std::array<uint32_t, Pixels::channels> masks{0xFF0000, 0xFF00, 0xFF, 0};
  if (bits == 16) masks = {0x7C00, 0x3E0, 0x1F, 0};
  if (coding == masked && bits > 8)
    masks = {field(54), field(58), field(62), header >= 56 ? field(66) : 0};
  image.levels.reserve(height * width * Pixels::channels);
  for (int64_t y = 0; y < height; ++y) {
    const size_t row = start + row_bytes * (rows < 0 ? y : height - 1 - y);
    for (size_t bit = 0; bit < width * bits; bit += bits) {
      uint32_t pixel = field(row + bit / 8, (bits + 7) / 8);
      if (bits <= 8) {
        const size_t index = (pixel >> (8 - bits - bit % 8)) & ((1U << bits) - 1);
        pixel = field(14 + header + index * (is_old ? 3 : 4), 3);
      }
      for (const uint32_t mask : masks) image.levels.push_back(masked_level(pixel, mask));
    }
  }
  return image;
}

}  // namespace

const ImageFormat bmp_format{"BM", read_bmp<false>, read_bmp<true>};

}  // namespace tare
