#include <gmock/gmock.h>

#include "core/pipeline/registry.h"
#include "tests/support/running.h"
#include "tests/support/saving.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

std::string conv_model(const std::string& nodes) {
  return R"(g (float[n,4,8,8] x) => (float[n,?,?,?] y) <float[4,2,3,3] w = {1}, float[4] b = {2}, float[4] gamma = {3}, float[4] beta = {4},
      float[4] mean = {5}, float[4] variance = {1, 2, 3, 4}, float[4,1,1] channels = {6}, float[6] columns = {7}, float two = {2},
      int64[8] border = {0, 0, 1, 0, 0, 0, 1, 1}> {)" +
         nodes + "}";
}

TEST(FuseConv, AbsorbsNormalizationScaleAndBias) {
  for (const std::string op : {"Conv", "ConvTranspose"}) {
    EXPECT_EQ(operators_after("fuse-conv",
                              conv_model("c = " + op +
                                         "<group = 2>(x, w, b) n = BatchNormalization<epsilon = "
                                         "0.5>(c, gamma, beta, mean, variance)"
                                         " s = Mul(two, n) y = Add(s, channels)")),
              op);
  }
}

TEST(FuseConv, AbsorbsZeroPadding) {
  EXPECT_EQ(operators_after(
                "fuse-conv",
                conv_model("p = Pad(x, border) y = Conv<group = 2, pads = [1, 1, 0, 0]>(p, w)")),
            "Conv");
  EXPECT_EQ(
      operators_after(
          "fuse-conv",
          conv_model(
              "p = Pad(x, border) y = ConvTranspose<strides = [2, 2], pads = [2, 2, 2, 2]>(p, w)")),
      "ConvTranspose");
  EXPECT_EQ(
      operators_after("fuse-conv", conv_model("p = Pad(x, border, two) y = Conv<group = 2>(p, w)")),
      "Pad Conv");
  EXPECT_EQ(operators_after(
                "fuse-conv",
                conv_model("p = Pad<mode = \"reflect\">(x, border) y = Conv<group = 2>(p, w)")),
            "Pad Conv");
}

TEST(FuseConv, LeavesWhatWouldBeWrong) {
  const auto skipped = [](const std::string& nodes) {
    return skips(run_passes(parse(conv_model("c = Conv<group = 2>(x, w) " + nodes)), "fuse-conv"));
  };
  EXPECT_THAT(
      skipped("y, m, v = BatchNormalization<training_mode = 1>(c, gamma, beta, mean, variance)"),
      HasSubstr("training mode"));
  EXPECT_THAT(
      skipped("n = BatchNormalization(c, gamma, beta, mean, variance) y = Conv<group = 2>(n, w)"),
      HasSubstr("another reader"));
  EXPECT_THAT(skipped("n = BatchNormalization(c, gamma, beta, mean, variance) y = Sub(n, c)"),
              HasSubstr("needed elsewhere"));
  EXPECT_EQ(
      operators_after("fuse-conv", conv_model("c = Conv<group = 2>(x, w) y = Add(c, columns)")),
      "Conv Add");
}

TEST(FuseConv, ReadsNoWeightUntilItIsSaved) {
  const TempFolder folder;
  write_file(folder / "m.onnx",
             encode_text("g (float[1,64,3,3] x) => (float[1,64,1,1] y) <float[64,64,3,3] w = {1}, "
                         "float[64,1,1] s = {2}> { c = Conv(x, w) y = Mul(c, s) }"));
  const Snapshot model = open_model(folder / "m.onnx");
  const uint64_t opening = model->origin().file->bytes_read();
  Progress progress;
  const Outcome outcome =
      optimize(model, {{&find_pass("fuse-conv")}}, folder / "out.onnx", progress);
  EXPECT_EQ(model->origin().file->bytes_read(), opening);
  EXPECT_EQ(operators(*outcome.model), "Conv");
  EXPECT_EQ(save_verified(model, outcome, {}, progress).verification()->verdict,
            Verification::Verdict::passed);
}

}  // namespace
}  // namespace tare::testing
