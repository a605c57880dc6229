#include "core/io/arrays/image_file.h"

#include <gmock/gmock.h>

#include "tests/support/media_files.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using namespace std::string_literals;

auto are_levels(const std::vector<float>& levels, float tolerance = 0.005F) {
  return ::testing::Pointwise(::testing::FloatNear(tolerance), levels);
}

TEST(ImageFiles, GreyAndAlphaBecomeWhatIsAskedFor) {
  const TempFolder folder;
  write_png(folder / "grey.png", 1, 2, {0, 51});
  EXPECT_THAT(ImageFile(folder / "grey.png").pixels(1, 2, 3, false),
              are_levels({0, 0, 0, 0.2F, 0.2F, 0.2F}));
  write_png(folder / "alpha.png", 1, 2, {255, 0, 0, 255, 0, 0, 0, 0});
  const ImageFile alpha(folder / "alpha.png");
  EXPECT_THAT(alpha.pixels(1, 2, 3, false), are_levels({1, 0, 0, 1, 1, 1}));
  EXPECT_THAT(alpha.pixels(1, 2, 4, false), are_levels({1, 0, 0, 1, 0, 0, 0, 0}));
  EXPECT_THAT(alpha.pixels(1, 2, 1, false), are_levels({0.3F, 1}));
}

TEST(ImageFiles, SixteenBitsAreKept) {
  const TempFolder folder;
  // One grey pixel of 0x0180, in a block that is not compressed. stb reads no checksum.
  write_file(folder / "deep.png",
             "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x10\0\0\0\0...."
             "\0\0\0\x0eIDAT\x78\1\1\3\0\xfc\xff\0\1\x80........\0\0\0\0IEND...."s);
  EXPECT_THAT(ImageFile(folder / "deep.png").pixels(1, 1, 1, false),
              are_levels({384.0F / 65535}, 1e-6F));
}

TEST(ImageFiles, CroppingKeepsTheCentre) {
  const TempFolder folder;
  write_png(folder / "a.png", 1, 3, {0, 255, 0});
  EXPECT_THAT(ImageFile(folder / "a.png").pixels(1, 1, 1, true), are_levels({1}));
  EXPECT_LT(ImageFile(folder / "a.png").pixels(1, 1, 1, false).at(0), 0.5);
}

TEST(ImageFiles, APhotoIsTurnedUpright) {
  const TempFolder folder;
  // Stored with white at the top left.
  std::vector<uint8_t> pixels(32 * 64);
  for (size_t row = 0; row < 16; ++row) std::fill_n(&pixels[row * 64], 32, 255);
  stbi_write_jpg((folder / "a.jpg").c_str(), 64, 32, 1, pixels.data(), 95);
  const std::string plain = read_file(folder / "a.jpg");
  const std::vector<int> white_corners{0, 1, 3, 2, 0, 1, 3, 2};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif =
        "\xff\xe1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s +
        orientation + std::string(6, '\0');
    write_file(folder / "b.jpg", plain.substr(0, 2) + exif + plain.substr(2));
    const ImageFile image(folder / "b.jpg");
    EXPECT_EQ(image.height(), orientation < 5 ? 32 : 64);
    const std::vector<float> corners = image.pixels(2, 2, 1, false);
    EXPECT_EQ(std::ranges::max_element(corners) - corners.begin(), white_corners[orientation - 1]);
  }
}

TEST(ImageFiles, NameWhatIsWrong) {
  const TempFolder folder;
  write_png(folder / "a.png", 8, 8, std::vector<uint8_t>(64));
  const auto refusal = [&](const std::string& bytes) {
    write_file(folder / "b.png", bytes);
    return error_of([&] { ImageFile(folder / "b.png").pixels(4, 4, 3, false); });
  };
  EXPECT_THAT(refusal(read_file(folder / "a.png").substr(0, 45)),
              ::testing::HasSubstr("b.png: the image is truncated"));
  stbi_write_bmp((folder / "a.bmp").c_str(), 8, 8, 3, std::vector<uint8_t>(192).data());
  EXPECT_EQ(refusal(read_file(folder / "a.bmp")), "no error");
  EXPECT_THAT(refusal(read_file(folder / "a.bmp").substr(0, 120)),
              ::testing::HasSubstr("truncated"));
  EXPECT_THAT(refusal("RIFF....WEBP"), ::testing::HasSubstr("not a PNG, JPEG or BMP"));
}

}  // namespace
}  // namespace tare::testing
