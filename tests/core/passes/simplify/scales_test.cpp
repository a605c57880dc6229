#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

std::string rows_model(const std::string& nodes) {
  return R"(g (float[n,4] x, float[4,6] fed) => (float[?,?] y)
      <float[4,6] w = {1}, float[6,4] wt = {2}, float[6] b = {3}, float[6] six = {4}, float[4] four = {5},
       float[4] other = {6}, float[6] variance = {1, 2, 3, 4, 5, 6}, float[4] spread = {1, 2, 3, 4},
       float three = {3}, float half = {0.5}, float one = {1}, float root = {1.4142135},
       float magic = {12582912}, float huge = {1e30}, float tiny = {1e-30}> {)" +
         nodes + "}";
}

std::string pictures_model(const std::string& nodes, int version = 21) {
  return opset(version) +
         R"(g (float[n,4,5,5] x, float[n,1,5,5] gray, float[6,4,3,3] fed) => (float[?,?,?,?] y)
      <float[6,2,3,3] w = {1}, float[4,3,3,3] up = {2}, float[6] b = {3}, float[4,1,1] four = {4},
       float[6,1,1] six = {5}, float[4] gamma = {6}, float[4] beta = {7}, float[4] variance = {1, 2, 3, 4},
       float three = {3}, float half = {0.5}, float one = {1}, float root = {1.4142135}> {)" +
         nodes + "}";
}

std::string rows_after(const std::string& nodes) {
  return operators_after("scales", rows_model(nodes));
}
std::string pictures_after(const std::string& nodes) {
  return operators_after("scales", pictures_model(nodes));
}
std::string skips_of_scales(const std::string& text) {
  return skips(run_passes(parse(text), "scales"));
}

TEST(Scales, MoveIntoTheProductBefore) {
  const std::string norm = "y = BatchNormalization(h, six, b, six, variance)";
  EXPECT_EQ(rows_after("h = Gemm<transB = 1, alpha = 0.5, beta = 2.0>(x, wt, b)" + norm), "Gemm");
  EXPECT_EQ(rows_after("h = Gemm(x, w, three)" + norm), "Gemm");
  EXPECT_EQ(rows_after("h = MatMul(x, w)" + norm), "Gemm");
  EXPECT_EQ(rows_after("h = MatMul(x, w)  y = Div(h, variance)"), "MatMul");
  EXPECT_EQ(rows_after("h = Gemm(x, w)  y = Sub(six, h)"), "Gemm");
  EXPECT_EQ(rows_after("h = Gemm(x, fed, b)  y = Mul(h, three)"), "Gemm");
  EXPECT_EQ(rows_after("h = Gemm(x, fed, b)  y = Mul(h, six)"), "Gemm Mul");
  EXPECT_EQ(rows_after("h = Gemm(x, w, b)  y = Div(six, h)"), "Gemm Div");
  EXPECT_EQ(pictures_after("h = Conv(x, fed)  y = Add(h, six)"), "Conv");
  EXPECT_EQ(pictures_after("h = Conv(x, fed)  y = Mul(h, six)"), "Conv Mul");
  EXPECT_EQ(pictures_after("h = Conv<group = 2>(x, w, b)  y = Sub(h, six)"), "Conv");
}

TEST(Scales, LeaveToOtherPassesWhatThoseAreNamedFor) {
  EXPECT_EQ(pictures_after("h = Conv<group = 2>(x, w)  y = Mul(h, six)"), "Conv Mul");
  EXPECT_EQ(rows_after("h = MatMul(x, w)  y = Add(h, b)"), "MatMul Add");
}

TEST(Scales, MoveIntoTheProductAfter) {
  EXPECT_EQ(pictures_after("s = Mul(x, four)  y = Conv<group = 2, pads = [1, 1, 1, 1]>(s, w, b)"),
            "Conv");
  EXPECT_EQ(pictures_after("s = Mul(x, four)  y = ConvTranspose<group = 2>(s, up)"),
            "ConvTranspose");
  EXPECT_EQ(pictures_after("d = Sub(x, four)  s = Div(d, three)  y = Conv<group = 2>(s, w, b)"),
            "Conv");
  EXPECT_EQ(rows_after("s = BatchNormalization(x, four, other, four, spread)"
                       "y = Gemm<alpha = 2.0, beta = 0.5>(s, w, b)"),
            "Gemm");
  EXPECT_EQ(rows_after("s = Mul(x, four)  y = Gemm<transB = 1>(s, wt)"), "Gemm");
  EXPECT_EQ(rows_after("s = Mul(x, three)  y = Gemm(s, fed, b)"), "Gemm");
}

TEST(Scales, DoNotShiftPaddingOrStretchChannels) {
  EXPECT_EQ(pictures_after("s = Add(x, four)  y = Conv<group = 2, pads = [1, 0, 0, 0]>(s, w)"),
            "Add Conv");
  EXPECT_EQ(
      pictures_after("s = Add(x, four)  y = Conv<group = 2, auto_pad = \"SAME_UPPER\">(s, w)"),
      "Add Conv");
  EXPECT_EQ(pictures_after("s = Add(x, four)  y = ConvTranspose(s, up)"), "Add ConvTranspose");
  EXPECT_EQ(pictures_after("s = Mul(gray, four)  y = Conv<group = 2>(s, w)"), "Mul Conv");
}

TEST(Scales, MoveIntoNormalizations) {
  const std::string affine = "s = Mul(h, four)  y = Add(s, three)";
  EXPECT_EQ(pictures_after("h = BatchNormalization(x, gamma, beta, beta, variance)" + affine),
            "BatchNormalization");
  EXPECT_EQ(pictures_after("h = InstanceNormalization(x, gamma, beta)" + affine),
            "InstanceNormalization");
  EXPECT_EQ(rows_after("h = LayerNormalization(x, other)" + affine), "LayerNormalization");
  EXPECT_EQ(pictures_after("s = Mul(x, four)  t = Add(s, three)"
                           "y = BatchNormalization(t, gamma, beta, beta, variance)"),
            "BatchNormalization");
  // Its epsilon does not scale with the input.
  EXPECT_EQ(rows_after("s = Mul(x, three)  y = LayerNormalization(s, other)"),
            "Mul LayerNormalization");
}

TEST(Scales, MoveIntoFloat16OnlyWhereTheWeightStillFits) {
  // The bits of 1, 2, 3, 60,000 and 2⁻²⁰.
  const auto model = [](int weight, int scale) {
    return fmt::format(R"(g (float16[1,1,4] x) => (float16[1,1,3] y)
        <float16[1,1,2] w = {{15360, {}}}, float16 s = {{{}}}> {{
          c = Conv(x, w)
          y = Mul(c, s)
        }})",
                       weight, scale);
  };
  EXPECT_EQ(operators_after("scales", model(16384, 16896)), "Conv");
  EXPECT_THAT(skips_of_scales(model(31571, 16896)), HasSubstr("not fit float16"));
  EXPECT_THAT(skips_of_scales(model(16384, 16)), HasSubstr("not fit float16"));
}

TEST(Scales, JoinEachOther) {
  EXPECT_EQ(rows_after("a = Mul(x, four)  y = Div(a, three)"), "Mul");
  EXPECT_EQ(rows_after("a = Add(four, x)  y = Sub(a, three)"), "Add");
  EXPECT_EQ(rows_after("a = Add(x, three)  y = Sub(four, a)"), "Sub");
  EXPECT_EQ(rows_after("a = Add(x, half)  c = Mul(a, four)  d = Sub(c, other)  y = Mul(d, three)"),
            "Mul Add");
  EXPECT_EQ(rows_after("a = Mul(x, four)  y = Add(a, three)"), "Mul Add");
  EXPECT_EQ(rows_after("a = Mul(x, four)  c = Mul(a, three)  y = Sub(c, a)"), "Mul Mul Sub");
}

TEST(Scales, JoinIntegersButNotTheirQuotients) {
  const auto after_integers = [](const std::string& nodes) {
    return operators_after(
        "scales",
        "g (int64[n] x) => (int64[n] y) <int64 two = {2}, int64 five = {5}> {" + nodes + "}");
  };
  EXPECT_EQ(after_integers("a = Add(x, five)  y = Sub(a, two)"), "Add");
  EXPECT_EQ(after_integers("a = Div(x, two)  y = Mul(a, two)"), "Div Mul");
}

TEST(Scales, LeaveArithmeticThatIsThereToRoundOrOverflow) {
  EXPECT_THAT(skips_of_scales(rows_model("a = Add(x, magic)  y = Sub(a, magic)")),
              HasSubstr("cancel"));
  EXPECT_THAT(skips_of_scales(rows_model("a = Mul(x, huge)  y = Mul(a, tiny)")),
              HasSubstr("range"));
  EXPECT_THAT(skips_of_scales(rows_model("a = Sub(x, magic)  y = Gemm(a, w)")),
              HasSubstr("so large a shift"));
  EXPECT_THAT(skips_of_scales(rows_model("a = Mul(x, huge)  y = Gemm(a, w)")),
              HasSubstr("extreme"));
}

TEST(Scales, KeepEpsilonsAndMasksApart) {
  const auto after = [](const std::string& nodes) {
    const Snapshot model = parse(R"(g (float[1,1,2] x) => (float[1,1,2] y)
        <float one = {1}, float epsilon = {1e-8}, float hidden = {-1e9}, float lift = {1.5},
         float[1,1,1] w = {-1.0}, float[1] b = {1.0}> {)" +
                                 nodes + "}");
    return operators(*run_passes(model, "fuse-conv,scales").model);
  };
  EXPECT_EQ(after("rest = Sub(one, x)  y = Add(rest, epsilon)"), "Sub Add");
  EXPECT_EQ(after("rest = Conv(x, w, b)  y = Add(rest, epsilon)"), "Conv Add");
  EXPECT_EQ(after("rest = Sub(one, x)  mask = Mul(rest, hidden)  y = Add(mask, lift)"),
            "Sub Mul Add");
  EXPECT_EQ(after("rest = Sub(one, x)  mask = Mul(rest, hidden)  y = Conv(mask, w, b)"),
            "Sub Conv");
}

TEST(Scales, LeaveWhatALaterNodeRoundsOrCompares) {
  const std::string tail = "r = Exp(q)  y = Round(r)";
  EXPECT_THAT(skips_of_scales(rows_model("a = Mul(x, four)  q = Div(a, three)" + tail)),
              HasSubstr("how it rounds"));
  EXPECT_THAT(skips_of_scales(rows_model("a = MatMul(x, w)  q = Div(a, three)" + tail)),
              HasSubstr("how it rounds"));
  EXPECT_EQ(rows_after("a = Mul(x, three)  q = Mul(a, half)" + tail), "Mul Exp Round");
}

TEST(Scales, KeepFormulasThatRuntimesFuse) {
  const std::string gelu =
      "d = Div(x, root)  e = Erf(d)  a = Add(e, one)  m = Mul(x, a)  h = Mul(m, half)";
  EXPECT_EQ(rows_after(gelu + "y = MatMul(h, w)"), "Div Erf Add Mul Mul MatMul");
  EXPECT_EQ(rows_after(gelu + "y = Mul(h, three)"), "Div Erf Add Mul Mul Mul");
  const std::string convolved = gelu + "y = Conv<group = 2>(h, w)";
  EXPECT_EQ(pictures_after(convolved), "Div Erf Add Mul Mul Conv");
  EXPECT_EQ(operators_after("scales", pictures_model(convolved, 17)), "Div Erf Add Mul Conv");
  EXPECT_EQ(rows_after("e = Exp(x)  r = Sqrt(e)  q = Div(x, r)  s = Mul(q, four)  t = Add(s, "
                       "other)  y = Gemm(t, w)"),
            "Exp Sqrt Div Mul Add Gemm");
}

TEST(Scales, LeaveASharedWeightAndAQuantizedGraph) {
  EXPECT_THAT(skips_of_scales(
                  rows_model("a = MatMul(x, w)  s = Mul(a, six)  c = MatMul(x, w)  y = Add(s, c)")),
              HasSubstr("another reader"));
  EXPECT_THAT(
      skips_of_scales(rows_model("q = QuantizeLinear(x, half)  d = DequantizeLinear(q, half)"
                                 "s = Mul(d, three)  y = Gemm(s, w)")),
      HasSubstr("quantization"));
}

}  // namespace
}  // namespace tare::testing
