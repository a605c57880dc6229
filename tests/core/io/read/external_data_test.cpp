#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "core/io/read/reader.h"
#include "tests/fuzz/protobuf_view.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;
namespace fs = std::filesystem;

class ExternalData : public ::testing::Test {
 protected:
  ExternalData() { fs::create_directory(folder / "model"); }

  std::string refusal_of(const std::string& location) {
    write_external_model(model, {{location}});
    return error_of([&] { open_model(model); });
  }

  TempFolder folder;
  fs::path model = folder / "model/m.onnx";
};

TEST_F(ExternalData, OffsetAndLengthAreOptional) {
  write_file(folder / "model/w.bin", counting_floats(3));
  write_file(
      model,
      encode_proto_text(
          "ir_version: 10 opset_import { version: 21 } graph { initializer { name: 'w' data_type: "
          "1 dims: 2"
          " data_location: EXTERNAL external_data { key: 'location' value: './w.bin' } } }"));
  EXPECT_EQ(weight_data(open_model(model), "w"), counting_floats(2));
}

TEST_F(ExternalData, WinsOverStaleBytesInTheModelAlsoOnceItIsEmbedded) {
  write_file(folder / "model/w.bin", counting_floats(2));
  for (const char* stale : {"raw_data: 'outdated'", "float_data: [7, 8]"}) {
    write_file(model, encode_proto_text(fmt::format(
                          R"(ir_version: 10 opset_import {{ version: 21 }} graph {{ name: 'g'
      initializer {{ name: 'w' data_type: 1 dims: 2 {} data_location: EXTERNAL
                     external_data {{ key: 'location' value: 'w.bin' }} }} }})",
                          stale)));
    save_model(open_model(model), folder / "out.onnx");
    EXPECT_EQ(weight_data(open_model(folder / "out.onnx"), "w"), counting_floats(2)) << stale;
    EXPECT_EQ(fuzz::objection_to(read_file(folder / "out.onnx")), "") << stale;
  }
}

TEST_F(ExternalData, MayNotLeaveTheFolder) {
  write_file(folder / "secret", counting_floats(1024));
  fs::create_symlink("../secret", folder / "model/link");
  fs::create_directory_symlink("..", folder / "model/up");
  for (const std::string& location : std::vector<std::string>{
           "../secret", "a/../../secret", folder / "secret", "link", "up/secret"}) {
    EXPECT_THAT(refusal_of(location), HasSubstr("outside the model's folder")) << location;
  }
}

TEST_F(ExternalData, MayBeALinkIntoTheBlobsOfADownloadCache) {
  fs::create_directory(folder / "blobs");
  write_external_model(folder / "blobs/1", {{"m.onnx_data"}});
  write_file(folder / "blobs/2", counting_floats(1024));
  fs::create_symlink("../blobs/1", model);
  fs::create_symlink("../blobs/2", folder / "model/m.onnx_data");
  EXPECT_EQ(weight_data(open_model(model), "w0"), counting_floats(1024));
}

TEST_F(ExternalData, AMissingShortOrUnrealFileIsNamed) {
  EXPECT_THAT(refusal_of("w.bin"), HasSubstr("\"w.bin\" is not beside the model"));
  write_file(folder / "model/w.bin", counting_floats(1023));
  EXPECT_THAT(refusal_of("w.bin"), HasSubstr("\"w.bin\" is truncated"));
  write_file(folder / "model/w.bin", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_THAT(refusal_of("w.bin"), HasSubstr("LFS"));
  ASSERT_EQ(::mkfifo((folder / "model/pipe").c_str(), 0600), 0);
  EXPECT_THAT(refusal_of("pipe"), HasSubstr("a pipe"));
}

TEST_F(ExternalData, AModelWithoutItsDataCanBeLookedAtButNotSaved) {
  write_external_model(model, {{"w.bin"}});
  Progress progress;
  const Snapshot opened = read_model(model, progress, {.allow_missing_data = true});
  EXPECT_EQ(sketch(*opened), "[w0] y = Concat(w0)");
  EXPECT_THAT(opened->origin().warnings, ::testing::ElementsAre(HasSubstr("w.bin")));
  EXPECT_THAT(error_of([&] { save_model(opened, folder / "out.onnx"); }), HasSubstr("missing"));
}

TEST_F(ExternalData, AFileThatChangesWhileOpenIsNoticed) {
  write_file(folder / "model/w.bin", counting_floats(1024));
  write_external_model(model, {{"w.bin"}});
  const Snapshot opened = open_model(model);
  write_file(folder / "model/w.bin", counting_floats(1025, 7));
  EXPECT_THAT(error_of([&] { weight_data(opened, "w0"); }), HasSubstr("w.bin has changed on disk"));
  EXPECT_THAT(error_of([&] { save_model(opened, folder / "out.onnx"); }),
              HasSubstr("w.bin has changed on disk"));
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("model"));
}

TEST_F(ExternalData, ManyFilesShareFewDescriptors) {
  std::vector<StoredWeight> weights;
  for (int i = 0; i < 200; ++i) {
    weights.push_back({fmt::format("w{}.bin", i)});
    write_file(folder / "model" / weights.back().location,
               counting_floats(1024, static_cast<float>(i)));
  }
  write_external_model(model, weights);
  const Snapshot opened = open_model(model);
  EXPECT_LT(std::distance(fs::directory_iterator("/proc/self/fd"), {}), 64);
  EXPECT_EQ(weight_data(opened, "w3"), counting_floats(1024, 3));
}

}  // namespace
}  // namespace tare::testing
