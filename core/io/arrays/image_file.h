// PNG, JPEG and BMP files, as a viewer shows them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tare {

struct ImageFormat;

class ImageFile {
 public:
  /// Reads the header. Errors, here and in pixels(), name the file.
  explicit ImageFile(std::filesystem::path path);

  /// After a photo is turned upright.
  int height() const { return is_sideways() ? width_ : height_; }
  int width() const { return is_sideways() ? height_ : width_; }

  /// Rows of pixels, from 0 to 1, with 1 (grey), 3 (RGB) or 4 (RGBA) channels. With fewer than 4,
  /// what is transparent is white. The image is stretched to that size or, with `crop`, cut to
  /// those proportions around its centre first.
  std::vector<float> pixels(int height, int width, int channels, bool crop) const;

 private:
  bool is_sideways() const { return orientation_ >= 5; }

  std::filesystem::path path_;
  std::string bytes_;
  const ImageFormat* format_ = nullptr;
  int height_ = 0;
  int width_ = 0;
  /// As in EXIF: 1 is upright, 2 to 4 are flipped, and 5 to 8 are those with rows for columns.
  int orientation_ = 1;
};

}  // namespace tare
