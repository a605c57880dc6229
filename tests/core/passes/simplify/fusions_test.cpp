// The fusions that use the matcher or little else: fuse-gemm, fuse-gelu and fuse-norms.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

std::string formula(int version, const std::string& nodes) {
  return opset(version) +
         R"(g (float[n,8] x) => (float[n,8] y) <float half = {0.5}, float one = {1}, float two = {2}, float three = {3},
      float root = {1.4142135}, float near = {1.41}, float small = {0.044715}, float factor = {0.7978846}, float eps = {0.001},
      float[8] scale = {1}, float[8] bias = {2}, float[8,8] w = {3}, int64[1] last = {-1}, int64[1] first = {0}> {)" +
         nodes + "}";
}

TEST(FuseGemm, TakesMatricesOnly) {
  EXPECT_EQ(operators_after("fuse-gemm", formula(17, "p = MatMul(x, w) y = Add(bias, p)")), "Gemm");
  EXPECT_EQ(operators_after("fuse-gemm",
                            "g (float[2,n,8] x) => (float[2,n,8] y) <float[8,8] w = {1}, float[8] "
                            "b = {2}> { p = MatMul(x, w) y = Add(p, b) }"),
            "MatMul Add");
  EXPECT_EQ(operators_after("fuse-gemm",
                            "g (float[n,8] x) => (float[8,8] y) <float[8,8] w = {1}> { p = "
                            "MatMul(x, w) y = Add(p, w) }"),
            "MatMul Add");
}

TEST(FuseGelu, MatchesBothFormsInAnyOrder) {
  EXPECT_EQ(
      operators_after(
          "fuse-gelu",
          formula(20,
                  "d = Div(x, root) e = Erf(d) a = Add(e, one) m = Mul(x, a) y = Mul(m, half)")),
      "Gelu");
  EXPECT_EQ(operators_after("fuse-gelu", formula(20,
                                                 "h = Mul(x, half) c = Pow(x, three) s = Mul(c, "
                                                 "small) i = Add(x, s) f = Mul(i, factor)"
                                                 " t = Tanh(f) a = Add(one, t) y = Mul(a, h)")),
            "Gelu");
}

TEST(FuseGelu, LeavesNearMissesAndOldOpsets) {
  EXPECT_EQ(
      operators_after(
          "fuse-gelu",
          formula(20,
                  "d = Div(x, near) e = Erf(d) a = Add(e, one) m = Mul(x, a) y = Mul(m, half)")),
      "Div Erf Add Mul Mul");
  EXPECT_EQ(
      operators_after(
          "fuse-gelu",
          formula(
              20,
              "d = Div(x, root) e = Erf(d) a = Add(e, one) m = Mul(scale, a) y = Mul(m, half)")),
      "Div Erf Add Mul Mul");
  const std::string old =
      formula(17, "d = Div(x, root) e = Erf(d) a = Add(e, one) m = Mul(x, a) y = Mul(m, half)");
  EXPECT_THAT(skips(run_passes(parse(old), "fuse-gelu")), HasSubstr("needs opset 20"));
  EXPECT_EQ(operators_after("opset,fuse-gelu", old), "Gelu");
}

TEST(FuseNorms, LayerNormalization) {
  const auto norm = [](const char* axis) {
    return formula(18, fmt::format("m = ReduceMean(x, {0}) d = Sub(x, m) p = Pow(d, two) v = "
                                   "ReduceMean(p, {0}) e = Add(v, eps) r = Sqrt(e)"
                                   " q = Div(d, r) s = Mul(q, scale) y = Add(s, bias)",
                                   axis));
  };
  EXPECT_EQ(operators_after("fuse-norms", norm("last")), "LayerNormalization");
  EXPECT_THAT(skips(run_passes(parse(norm("first")), "fuse-norms")), HasSubstr("last axes"));
}

TEST(FuseNorms, LeavesSpellingsThatTheRuntimeWouldNotFuse) {
  const std::string fusable = R"(
      mean = ReduceMean(x, last)
      centred = Sub(x, mean)
      square = Pow(centred, two)
      variance = ReduceMean(square, last)
      padded = Add(variance, eps)
      deviation = Sqrt(padded)
      normal = Div(centred, deviation)
      scaled = Mul(scale, normal)
      y = Add(bias, scaled))";
  ASSERT_EQ(operators_after("fuse-norms", formula(23, fusable)), "LayerNormalization");
  for (const auto& [usual, other] : std::vector<std::pair<std::string, std::string>>{
           {"Pow(centred, two)", "Mul(centred, centred)"},
           {"square = Pow(centred, two)", "n = Constant<value_int = 2>() square = Pow(centred, n)"},
           {"Add(variance, eps)", "Add(eps, variance)"},
           {"normal = Div(centred, deviation)",
            "r = Reciprocal(deviation) normal = Mul(centred, r)"},
           {"Add(bias, scaled)", "Relu(scaled)"},
           {"Add(bias, scaled)", "Add(one, scaled)"},
           {"y = Add(bias, scaled)", "sum = Add(bias, scaled) y = Add(sum, scaled)"},
       }) {
    std::string nodes = fusable;
    nodes.replace(nodes.find(usual), usual.size(), other);
    const Outcome outcome = run_passes(parse(formula(23, nodes)), "fuse-norms");
    EXPECT_TRUE(outcome.steps.empty()) << other;
    EXPECT_THAT(skips(outcome), HasSubstr("less exact")) << other;
  }
}

TEST(FuseNorms, TakesNoOtherExponentForASquare) {
  // 0x3FFF is the float16 just below 2.
  const auto norm = [](int exponent) {
    return opset(23) + fmt::format(R"(g (float16[n,2] x, float16[2] scale) => (float16[n,2] y)
        <float16 two = {{{}}}, float16 eps = {{5145}}, int64[1] last = {{-1}}> {{
      square = Pow(x, two)
      mean = ReduceMean(square, last)
      padded = Add(mean, eps)
      root = Sqrt(padded)
      normal = Div(x, root)
      y = Mul(normal, scale) }})",
                                   exponent);
  };
  EXPECT_EQ(operators(*run_passes(parse(norm(0x4000)), "fuse-norms").model), "RMSNormalization");
  EXPECT_TRUE(run_passes(parse(norm(0x3FFF)), "fuse-norms").steps.empty());
}

TEST(FuseNorms, LeavesAScaleThatIsPartOfThePattern) {
  EXPECT_THAT(
      skips(run_passes(
          parse(
              R"(g (float[8] x) => (float[8] y) <float eps = {0.001}, float two = {2}, int64[1] last = {-1}> { m = ReduceMean(x, last) d = Sub(x, m)
      p = Pow(d, two) v = ReduceMean(p, last) e = Add(v, eps) r = Sqrt(e) q = Div(d, r) s = Mul(q, d) y = Add(s, x) })"),
          "fuse-norms")),
      HasSubstr("needed elsewhere"));
}

TEST(FuseNorms, RmsNormalizationFromOpset23) {
  const std::string nodes =
      "p = Mul(x, x) v = ReduceMean(p, last) e = Add(v, eps) r = Sqrt(e) i = Reciprocal(r) q = "
      "Mul(x, i) y = Mul(scale, q)";
  EXPECT_EQ(operators_after("fuse-norms", formula(23, nodes)), "RMSNormalization");
  EXPECT_THAT(skips(run_passes(parse(formula(22, nodes)), "fuse-norms")),
              HasSubstr("needs opset 23"));
}

}  // namespace
}  // namespace tare::testing
