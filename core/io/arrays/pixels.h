// Decoded images, and resizing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tare {

/// Rows from the top, of pixels with red, green, blue and alpha from 0 to 65535.
struct Pixels {
  static constexpr int channels = 4;

  int height = 0;
  int width = 0;
  std::vector<uint16_t> levels;
  /// What libexif can read the orientation from, or "".
  std::string exif;
};

/// Each format has two functions, which give nothing for a damaged file or one of a rare kind.
/// The first reads only the header, and gives no levels. Check its size before calling the second.
struct ImageFormat {
  std::string_view magic;
  std::optional<Pixels> (*header)(std::string_view file);
  std::optional<Pixels> (*decode)(std::string_view file);
};

extern const ImageFormat bmp_format;
extern const ImageFormat jpeg_format;
extern const ImageFormat png_format;

/// Levels from 0 to 1, with the colours multiplied by alpha. With `crop`, the image is first cut to
/// those proportions around its centre. The filter is the "bilinear" one of training pipelines: a
/// triangle that widens as the image shrinks.
std::vector<float> resize_pixels(const Pixels& image, int height, int width, bool crop);

}  // namespace tare
