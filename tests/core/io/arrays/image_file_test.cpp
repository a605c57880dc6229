#include "core/io/arrays/image_file.h"

#include <gmock/gmock.h>

#include "tests/support/media_files.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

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
  // One grey pixel of 0x0180.
  write_file(folder / "deep.png",
             "\211PNG\15\12\32\12\0\0\0\15IHDR\0\0\0\1\0\0\0\1\20\0\0\0\0\152\356G\26"
             "\0\0\0\13IDAT\170\234\143\140\154\0\0\0\205\0\202\356\4\345\277"
             "\0\0\0\0IEND\256B\140\202"s);
  EXPECT_THAT(ImageFile(folder / "deep.png").pixels(1, 1, 1, false),
              are_levels({384.0F / 65535}, 1e-6F));
}

TEST(ImageFiles, BitmapsOfEveryDepth) {
  const TempFolder folder;
  const auto colours = [&](int height, int bits, const std::string& table,
                           const std::string& rows) {
    write_file(folder / "a.bmp", bmp_file(1, height, bits, bits == 16, table, rows));
    return ImageFile(folder / "a.bmp").pixels(2, 1, 3, false);
  };
  const auto red_over_blue = are_levels({1, 0, 0, 0, 0, 1});
  const std::string blue_then_red = "\xff\0\0\0\0\0\xff\0"s;
  EXPECT_THAT(colours(2, 1, blue_then_red, "\0\0\0\0\x80\0\0\0"s), red_over_blue);
  EXPECT_THAT(colours(2, 4, blue_then_red, "\0\0\0\0\x10\0\0\0"s), red_over_blue);
  EXPECT_THAT(colours(-2, 8, blue_then_red, "\1\0\0\0\0\0\0\0"s), red_over_blue);
  EXPECT_THAT(colours(2, 16, "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"s, "\x1f\0\0\0\0\xf8\0\0"s),
              red_over_blue);
  EXPECT_THAT(colours(2, 24, "", blue_then_red), red_over_blue);
  EXPECT_THAT(colours(2, 32, "", blue_then_red), red_over_blue);
}

TEST(ImageFiles, ResizingWeighsPixelsByATriangle) {
  const TempFolder folder;
  write_png(folder / "a.png", 1, 2, {0, 255});
  EXPECT_THAT(ImageFile(folder / "a.png").pixels(1, 4, 1, false), are_levels({0, 0.25F, 0.75F, 1}));
  write_png(folder / "a.png", 4, 1, {0, 0, 255, 255});
  EXPECT_THAT(ImageFile(folder / "a.png").pixels(2, 1, 1, false), are_levels({1 / 7.0F, 6 / 7.0F}));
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

TEST(ImageFiles, APngIsTurnedUprightToo) {
  const TempFolder folder;
  write_png(folder / "a.png", 1, 2, {255, 0});
  constexpr size_t header_bytes = 33;
  const std::string turned_left =
      "\0\0\0\32\145XI\146MM\0\52\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\10\0\0\0\0\0\0\206X\60\64"s;
  write_file(folder / "b.png", read_file(folder / "a.png").insert(header_bytes, turned_left));
  EXPECT_THAT(ImageFile(folder / "b.png").pixels(2, 1, 1, false), are_levels({0, 1}));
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
  stbi_write_jpg((folder / "a.jpg").c_str(), 64, 64, 1, counting_floats(1024).data(), 95);
  const std::string photo = read_file(folder / "a.jpg");
  EXPECT_EQ(refusal(photo + "a camera's notes"), "no error");
  EXPECT_THAT(refusal(photo.substr(0, photo.size() - 200)), ::testing::HasSubstr("truncated"));
  EXPECT_THAT(refusal("RIFF....WEBP"), ::testing::HasSubstr("not a PNG, JPEG or BMP"));
}

}  // namespace
}  // namespace tare::testing
