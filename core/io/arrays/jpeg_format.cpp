// JPEG, through libjpeg-turbo, which Pillow and OpenCV use too.

#include <memory>

#include <turbojpeg.h>

#include "core/io/arrays/pixels.h"

namespace tare {
namespace {

template <bool Decodes>
std::optional<Pixels> read_jpeg(std::string_view file) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  // A missing end is only a warning, and so are the stray bytes that some cameras write.
  const bool allows_warnings = !Decodes || file.ends_with("\xFF\xD9");
  const auto has_failed = [&](int status) {
    return status != 0 && (tjGetErrorCode(decoder.get()) == TJERR_FATAL || !allows_warnings);
  };
  Pixels image;
  int sampling = 0;
  int colours = 0;
  if (has_failed(tjDecompressHeader3(decoder.get(), bytes, file.size(), &image.width, &image.height,
                                     &sampling, &colours)))
    return std::nullopt;
  const size_t area = static_cast<size_t>(image.width) * image.height;
  // A block of 8×8 takes at least a bit.
  if (area / 64 > file.size() * 8) return std::nullopt;
  if (!Decodes) return Pixels{image.height, image.width, {}, std::string(file)};

  const bool has_inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
  std::vector<uint8_t> stored(area * Pixels::channels);
  if (has_failed(tjDecompress2(decoder.get(), bytes, file.size(), stored.data(), image.width, 0,
                               image.height, has_inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS)))
    return std::nullopt;
  image.levels.resize(stored.size(), UINT16_MAX);
  for (size_t at = 0; at < stored.size(); at += Pixels::channels) {
    // Inks are stored inverted, so black scales the other three.
    const unsigned scale = has_inks ? stored[at + 3] : UINT8_MAX;
    for (size_t colour = at; colour < at + 3; ++colour)
      image.levels[colour] = static_cast<uint16_t>(stored[colour] * scale * 257 / UINT8_MAX);
  }
  return image;
}

}  // namespace

const ImageFormat jpeg_format{"\xFF\xD8", read_jpeg<false>, read_jpeg<true>};

}  // namespace tare
