#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/error.h"
#include "core/io/arrays/npy.h"
#include "core/measure/inputs/conversion.h"
#include "core/measure/inputs/samples.h"
#include "core/tensor/numbers.h"
#include "tests/support/media_files.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class GivenSamples : public ::testing::Test {
 protected:
  /// Makes the folders on the way.
  std::filesystem::path place(const std::string& name) {
    std::filesystem::create_directories((folder / name).parent_path());
    return folder / name;
  }

  static TensorPtr numbers(ElementType type, const std::vector<double>& values) {
    return make_array(type, {std::ssize(values)}, [&](uint64_t index) { return values[index]; });
  }

  void save(const std::string& name, const std::vector<double>& values) {
    write_npy(numbers(ElementType::float64, values), place(name), progress);
  }

  std::vector<Sample> read(const std::string& inputs, const std::vector<std::string>& sources) {
    options.sources.clear();
    for (const std::string& text : sources) {
      InputSource& source = options.sources.emplace_back(parse_input_source(text));
      source.path = folder.path() / source.path;
    }
    return read_samples(*parse("g (" + inputs + ") => () {}"), options, progress);
  }

  /// "a=1,2 b=3" for each sample, or the error.
  std::string contents(const std::string& inputs, const std::vector<std::string>& sources) {
    std::string text;
    const std::string error = error_of([&] {
      for (const Sample& sample : read(inputs, sources)) {
        for (const auto& [name, array] : sample.arrays)
          text += fmt::format("{}={:.3g} ", name, fmt::join(read_numbers(*array), ","));
        text.back() = ';';
      }
    });
    return error == "no error" ? text : error;
  }

  std::string layout(const std::string& inputs, const std::string& source) {
    return describe(*read(inputs, {source}).at(0).arrays.at(0).second);
  }

  TempFolder folder;
  Progress progress;
  InputOptions options;
};

TEST_F(GivenSamples, FilesArePairedOrSharedOrFollowEachOther) {
  const std::string inputs = "float[1] a, float[1] b, float[1] c";
  save("left/1.npy", {2});
  save("left/0.NPY", {1});
  save("right/x.npy", {3});
  save("right/y.npy", {4});
  save("b.npy", {5});
  save("c.npy", {6});
  for (const char* litter : {"left/._0.npy", "left/Thumbs.db", "left/labels.txt", "left/old/2.npy"})
    write_file(place(litter), "litter");
  EXPECT_EQ(contents(inputs, {}), "");
  EXPECT_EQ(contents(inputs, {"b.npy", "c.npy"}), "b=5 c=6;");
  EXPECT_EQ(contents(inputs, {"b.npy", "b=c.npy"}), "b=5;b=6;");
  EXPECT_EQ(contents(inputs, {"a=left", "b=right", "c.npy"}), "a=1 b=3 c=6;a=2 b=4 c=6;");
  EXPECT_EQ(input_files(options).size(), 5);
  EXPECT_EQ(read(inputs, {"c.npy", "a=left"}).at(1).name, folder / "left/1.npy");
  EXPECT_THAT(contents(inputs, {"a=left", "b=right", "b.npy"}),
              HasSubstr("3 samples of \"b\" and 2 of \"a\""));
  EXPECT_THAT(contents(inputs, {"left"}), HasSubstr("whose inputs are a, b, c. Name one"));
  EXPECT_THAT(contents(inputs, {"d=left"}), HasSubstr("\"d\" is no input"));
  write_file(place("empty/README"), "");
  EXPECT_THAT(contents(inputs, {"empty"}), HasSubstr("looks for .npz"));

  options.arrays = {{{"c", numbers(ElementType::int64, {7})}}};
  EXPECT_EQ(contents(inputs, {"a=left"}), "a=1 c=7;a=2 c=7;");
}

TEST_F(GivenSamples, TestDataGoesByNameOrElseByNumber) {
  const auto tensor = [](char value) { return "\x08\1\x10\2\x4a\1"s + value; };
  write_file(place("sets/test_data_set_10/input_0.pb"), tensor(3) + "\x42\001b");
  write_file(place("sets/test_data_set_10/input_1.pb"), tensor(4) + "\x42\001a");
  write_file(place("sets/test_data_set_2/input_0.pb"), tensor(1));
  write_file(place("sets/test_data_set_2/input_1.pb"), tensor(2));
  write_file(place("sets/test_data_set_2/output_0.pb"), "anything");
  const std::string inputs = "uint8[1] a, uint8[1] b";
  EXPECT_EQ(contents(inputs, {"sets"}), "a=1 b=2;b=3 a=4;");
  EXPECT_EQ(contents(inputs, {"sets/test_data_set_2"}), "a=1 b=2;");
  EXPECT_EQ(contents(inputs, {"sets/test_data_set_2/input_1.pb"}), "b=2;");
  EXPECT_THAT(contents(inputs, {"sets/test_data_set_2/output_0.pb"}),
              HasSubstr("output_0.pb as an ONNX tensor"));
}

TEST_F(GivenSamples, TypesConvertUnlessMeaningIsLost) {
  save("whole.npy", {0, 1});
  save("fraction.npy", {0.5, 1});
  save("large.npy", {-1, 70000});
  for (const std::string type : {"float16", "bfloat16", "bool", "uint8", "int64"}) {
    EXPECT_EQ(contents(type + "[2] x", {"whole.npy"}), "x=0,1;");
    EXPECT_EQ(layout(type + "[2] x", "whole.npy"), type + " 2");
  }
  EXPECT_THAT(contents("int64[2] x", {"fraction.npy"}), HasSubstr("0.5 cannot be converted"));
  EXPECT_THAT(contents("float16[2] x", {"large.npy"}), HasSubstr("70000 cannot be converted"));
  EXPECT_THAT(contents("uint32[2] x", {"large.npy"}), HasSubstr("-1 cannot be converted"));
  EXPECT_THAT(contents("string[2] x", {"whole.npy"}), HasSubstr("takes string 2"));
  EXPECT_THAT(
      contents("float[N, 3] x", {"whole.npy"}),
      HasSubstr("whole.npy: the array \"x\" is float64 2, but the model takes float32 N×3"));
}

TEST_F(GivenSamples, ImagesAreLaidOutForTheirInput) {
  write_png(place("a.png"), 1, 2, {255, 0, 51, 0, 255, 102});
  EXPECT_EQ(contents("float[N, 3, 1, 2] x, int64[N, 2] sizes", {"a.png"}), "x=1,0,0,1,0.2,0.4;");
  EXPECT_EQ(contents("uint8[2, 1, 2, 3] x", {"a.png"}), "x=255,0,51,0,255,102,255,0,51,0,255,102;");
  options.images = parse_image_options("raw, bgr, mean=[1, 2, 3], std=2");
  EXPECT_EQ(contents("float[3, 1, 2] x", {"a.png"}), "x=25,50.5,-1,126,126,-1.5;");

  write_png(place("wide.png"), 100, 200, std::vector<uint8_t>(100 * 200));
  EXPECT_EQ(layout("float[N, C, H, W] x", "wide.png"), "float32 1×3×96×192");
  EXPECT_EQ(layout("float16[N, 3, 48, W] x", "wide.png"), "float16 1×3×48×96");
  EXPECT_EQ(layout("float[N, 28, 28] x", "wide.png"), "float32 1×28×28");
  options.sizes = {{"H", 64}};
  EXPECT_EQ(layout("float[N, H, W, 1] x", "wide.png"), "float32 1×64×128×1");
  EXPECT_THAT(contents("float[1, 784] x", {"wide.png"}),
              HasSubstr("image of 100×200, but the input \"x\" takes float32 1×784"));
  EXPECT_THAT(contents("float[1, 3, 8, 8] a, float[1, 3, 8, 8] b", {"a.png"}),
              HasSubstr("INPUT=PATH"));
}

TEST_F(GivenSamples, SoundBringsItsLengthAndRate) {
  write_wav(place("a.wav"), 800, 2, {16384, 0, -16384, -16384});
  const std::string inputs = "float[N, T] x, float[2, N, 128] state, int64[N] x_lens, int64 sr";
  EXPECT_EQ(contents(inputs, {"a.wav"}), "x=0.25,-0.5 x_lens=2 sr=800;");
  options.sizes = {{"T", 3}};
  EXPECT_EQ(contents(inputs, {"a.wav"}), "x=0.25,-0.5,0 x_lens=2 sr=800;");
  options.sizes = {{"T", 1}};
  save("x_lens.npy", {9});
  EXPECT_EQ(contents(inputs, {"a.wav", "x_lens.npy"}), "x=0.25 x_lens=9 sr=800;");
  EXPECT_EQ(layout("float[1, 1, 400] x", "a.wav"), "float32 1×1×400");
  EXPECT_THAT(contents("float[N, 80, 3000] x", {"a.wav"}), HasSubstr("waveform of 2 samples"));
  write_file(place("b.wav"), "text");
  EXPECT_THAT(contents(inputs, {"b.wav"}), HasSubstr("b.wav as sound"));
}

TEST(ImageOptionsText, IsChecked) {
  EXPECT_EQ(parse_image_options("unit"), ImageOptions{});
  EXPECT_EQ(parse_image_options("signed"), parse_image_options("mean=0.5,std=0.5"));
  EXPECT_TRUE(parse_image_options("crop,ImageNet").crop);
  for (const char* text : {"imagnet", "unit,raw", "mean=0.1,0.2", "std=0", "mean=", "0.5",
                           "mean=127", "std=nan", "unit,"})
    EXPECT_THROW(parse_image_options(text), UsageError) << text;
}

}  // namespace
}  // namespace tare::testing
