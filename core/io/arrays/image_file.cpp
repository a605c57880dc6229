#include "core/io/arrays/image_file.h"

#include <algorithm>
#include <memory>

#include <libexif/exif-data.h>

#include "core/base/error.h"
#include "core/io/arrays/pixels.h"
#include "core/ir/limits.h"
#include "core/tensor/payload.h"

namespace tare {
namespace {

constexpr uint64_t most_pixels = limits::sample_elements / 2;

int exif_orientation(const std::string& bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<unsigned>(bytes.size())),
      exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

/// The colours of `pixel` are multiplied by its alpha.
void append_pixel(const float* pixel, int channels, std::vector<float>& levels) {
  const float cover = pixel[3];
  const auto append = [&](float level) { levels.push_back(std::clamp(level, 0.0F, 1.0F)); };
  if (channels == 1)
    return append(0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2] + 1 - cover);
  for (int colour = 0; colour < 3; ++colour) {
    append(channels == 3 ? pixel[colour] + (1 - cover) : cover > 0 ? pixel[colour] / cover : 0);
  }
  if (channels == 4) append(cover);
}

}  // namespace

ImageFile::ImageFile(std::filesystem::path path) : path_(std::move(path)) {
  const SourceFilePtr file = SourceFile::open(path_);
  if (file->size() > INT32_MAX) fail("cannot read {}: it is too large an image", path_.string());
  bytes_ = file_payload({file, 0, file->size()})->read_all();
  for (const ImageFormat* format : {&bmp_format, &jpeg_format, &png_format}) {
    if (bytes_.starts_with(format->magic)) format_ = format;
  }
  if (format_ == nullptr)
    fail("cannot read {}: it is not a PNG, JPEG or BMP image; convert it to one", path_.string());
  const std::optional<Pixels> header = format_->header(bytes_);
  if (!header || header->height == 0 || header->width == 0)
    fail("cannot read {}: the image is truncated, damaged, or of a rare kind", path_.string());
  height_ = header->height;
  width_ = header->width;
  if (static_cast<uint64_t>(width_) * height_ > most_pixels ||
      std::max(width_, height_) > UINT16_MAX)
    fail("cannot read {}: {}×{} pixels are too many", path_.string(), width_, height_);
  orientation_ = exif_orientation(header->exif);
}

std::vector<float> ImageFile::pixels(int height, int width, int channels, bool crop) const {
  const std::optional<Pixels> decoded = format_->decode(bytes_);
  if (!decoded) fail("cannot read {}: the image is truncated or damaged", path_.string());
  const int rows = is_sideways() ? width : height;
  const int columns = is_sideways() ? height : width;
  const std::vector<float> stored = resize_pixels(*decoded, rows, columns, crop);
  const bool flips_columns = orientation_ == 2 || orientation_ == 3 || orientation_ >= 7;
  const bool flips_rows =
      orientation_ == 3 || orientation_ == 4 || orientation_ == 6 || orientation_ == 7;

  std::vector<float> result;
  result.reserve(static_cast<size_t>(height) * width * channels);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      size_t row = is_sideways() ? x : y;
      size_t column = is_sideways() ? y : x;
      if (flips_rows) row = rows - 1 - row;
      if (flips_columns) column = columns - 1 - column;
      append_pixel(&stored[(row * columns + column) * Pixels::channels], channels, result);
    }
  }
  return result;
}

}  // namespace tare
