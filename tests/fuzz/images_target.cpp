#include <algorithm>

#include "core/io/arrays/pixels.h"
#include "tests/fuzz/targets.h"
#include "tests/support/media_files.h"

namespace tare::fuzz {
namespace {

void run_images(std::string_view input, Effort /*effort*/) {
  const std::optional<Pixels> header = bmp_format.header(input);
  const std::optional<Pixels> image = bmp_format.decode(input);
  require(header.has_value() == image.has_value(), "the header and the image disagree");
  if (!image) return;
  require(image->levels.size() == size_t{Pixels::channels} * image->height * image->width,
          "an image does not have the levels of its size");
  const std::vector<float> levels =
      resize_pixels(*image, 1 + input.back() % 4U, 1 + input.size() % 7, input.size() % 2 == 0);
  require(std::ranges::all_of(levels, [](float level) { return level >= 0 && level < 1.001F; }),
          "resizing left the range of levels");
}

std::vector<std::string> image_seeds() {
  std::vector<std::string> seeds;
  for (const int bits : {1, 4, 8, 16, 24, 32}) {
    const std::string table(16, '\x3C');
    seeds.push_back(testing::bmp_file(3, 2, bits, false, table, std::string(24, 'a')));
    seeds.push_back(testing::bmp_file(2, -3, bits, true, table, std::string(25, 'b')));
  }
  return seeds;
}

}  // namespace

const Target images_target{"images", run_images, image_seeds};

}  // namespace tare::fuzz
