#include "core/io/arrays/image_file.h"

#include <algorithm>
#include <memory>

#include <libexif/exif-data.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include "core/base/error.h"
#include "core/ir/limits.h"
#include "core/tensor/payload.h"

namespace tare {
namespace {

constexpr std::string_view jpeg_magic = "\xFF\xD8";
constexpr uint64_t most_pixels = limits::sample_elements / 2;

const unsigned char* unsigned_data(const std::string& bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// stb takes the missing end of a JPEG or BMP for zeros, however many pixels the header claims.
uint64_t pixels_that_fit(const std::string& file) {
  const uint64_t bits = file.size() * 8;
  if (file.starts_with(jpeg_magic)) return bits * 64;  // A block of 8×8 takes at least a bit.
  if (!file.starts_with("BM") || file.size() < 30) return UINT64_MAX;
  const bool has_short_header = file[14] == 12;
  return bits / std::max<uint64_t>(1, unsigned_data(file)[has_short_header ? 24 : 28]);
}

int exif_orientation(const std::string& jpeg) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(unsigned_data(jpeg), static_cast<unsigned>(jpeg.size())),
      exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

}  // namespace

ImageFile::ImageFile(std::filesystem::path path) : path_(std::move(path)) {
  const SourceFilePtr file = SourceFile::open(path_);
  if (file->size() > INT32_MAX) fail("cannot read {}: it is too large an image", path_.string());
  bytes_ = file_payload({file, 0, file->size()})->read_all();
  const bool is_jpeg = bytes_.starts_with(jpeg_magic);
  // stb has more decoders, but would take almost any bytes for one of those formats.
  if (!is_jpeg && !bytes_.starts_with("\x89PNG") && !bytes_.starts_with("BM"))
    fail("cannot read {}: it is not a PNG, JPEG or BMP image; convert it to one", path_.string());
  int channels = 0;
  if (stbi_info_from_memory(unsigned_data(bytes_), static_cast<int>(bytes_.size()), &width_,
                            &height_, &channels) == 0 ||
      width_ <= 0 || height_ == 0 || height_ == INT32_MIN)
    fail("cannot read {}: the image is damaged, or of a rare kind", path_.string());
  height_ = std::abs(height_);  // A BMP whose first row is the top one has a negative height.
  const uint64_t area = static_cast<uint64_t>(width_) * height_;
  if (area > pixels_that_fit(bytes_))
    fail("cannot read {}: the image is truncated or damaged", path_.string());
  if (area > most_pixels || std::max(width_, height_) > UINT16_MAX)
    fail("cannot read {}: {}×{} pixels are too many", path_.string(), width_, height_);
  if (is_jpeg) orientation_ = exif_orientation(bytes_);
}

std::vector<uint16_t> ImageFile::resized(int height, int width, int channels, bool has_alpha,
                                         bool crop) const {
  int rows = 0;
  int columns = 0;
  int stored_channels = 0;
  const std::unique_ptr<uint16_t, decltype(&stbi_image_free)> decoded(
      stbi_load_16_from_memory(unsigned_data(bytes_), static_cast<int>(bytes_.size()), &columns,
                               &rows, &stored_channels, channels),
      stbi_image_free);
  if (!decoded) fail("cannot read {}: the image is truncated or damaged", path_.string());

  const auto kept = [&](int64_t side, int64_t proportional) {
    return static_cast<int>(crop ? std::clamp<int64_t>(proportional, 1, side) : side);
  };
  const int kept_rows = kept(rows, int64_t{columns} * height / width);
  const int kept_columns = kept(columns, int64_t{rows} * width / height);
  const size_t first =
      static_cast<size_t>((rows - kept_rows) / 2) * columns + (columns - kept_columns) / 2;
  std::vector<uint16_t> result(static_cast<size_t>(height) * width * channels);
  // The triangle is the "bilinear" filter that training pipelines use.
  if (stbir_resize_uint16_generic(decoded.get() + first * channels, kept_columns, kept_rows,
                                  columns * channels * 2, result.data(), width, height, 0, channels,
                                  has_alpha ? channels - 1 : STBIR_ALPHA_CHANNEL_NONE, 0,
                                  STBIR_EDGE_CLAMP, STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR,
                                  nullptr) == 0)
    throw std::bad_alloc();
  return result;
}

std::vector<float> ImageFile::pixels(int height, int width, int channels, bool crop) const {
  const bool has_alpha = channels == 4 || !bytes_.starts_with(jpeg_magic);
  const int colours = std::min(channels, 3);
  const int stride = colours + (has_alpha ? 1 : 0);
  const int rows = is_sideways() ? width : height;
  const int columns = is_sideways() ? height : width;
  const std::vector<uint16_t> stored = resized(rows, columns, stride, has_alpha, crop);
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
      const auto level = [&](int channel) {
        return static_cast<float>(stored[(row * columns + column) * stride + channel]) / UINT16_MAX;
      };
      const float cover = stride > channels ? level(colours) : 1;
      for (int channel = 0; channel < channels; ++channel)
        result.push_back(level(channel) * cover + (1 - cover));
    }
  }
  return result;
}

}  // namespace tare
