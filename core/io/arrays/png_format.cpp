// PNG, through libpng. Its simplified interface would apply gamma, which training pipelines do not.

#include <algorithm>
#include <csetjmp>

#include <png.h>

#include "core/io/arrays/pixels.h"

namespace tare {
namespace {

struct PngReader {
  explicit PngReader(std::string_view file) : rest(file) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, [](png_struct* from, png_byte* out, size_t count) {
      std::string_view& left = static_cast<PngReader*>(png_get_io_ptr(from))->rest;
      if (count > left.size()) png_error(from, "truncated");
      std::copy_n(left.data(), count, out);
      left.remove_prefix(count);
    });
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  /// libpng leaves by longjmp on an error, so this holds nothing that has a destructor.
  bool read(Pixels& image, bool decodes) const {
    if (setjmp(png_jmpbuf(png)) != 0) return false;  // NOLINT(cert-err52-cpp)
    png_read_info(png, info);
    image.height = static_cast<int>(png_get_image_height(png, info));
    image.width = static_cast<int>(png_get_image_width(png, info));
    png_byte* exif = nullptr;
    if (png_uint_32 size = 0; png_get_eXIf_1(png, info, &size, &exif) != 0)
      image.exif.assign("Exif\0\0", 6).append(reinterpret_cast<const char*>(exif), size);
    if (!decodes) return true;
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png);
    const int sweeps = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_levels = static_cast<size_t>(image.width) * Pixels::channels;
    image.levels.resize(row_levels * image.height);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (size_t at = 0; at < image.levels.size(); at += row_levels)
        png_read_row(png, reinterpret_cast<png_byte*>(&image.levels[at]), nullptr);
    }
    return true;
  }

  std::string_view rest;
  png_struct* png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_struct* from, const char*) { png_longjmp(from, 1); },
      [](png_struct*, const char*) {});
  png_info* info = png_create_info_struct(png);
};

template <bool Decodes>
std::optional<Pixels> read_png(std::string_view file) {
  Pixels image;
  if (!PngReader(file).read(image, Decodes)) return std::nullopt;
  return image;
}

}  // namespace

const ImageFormat png_format{"\x89PNG", read_png<false>, read_png<true>};

}  // namespace tare
