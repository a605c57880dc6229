#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "core/ir/validate.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* two_layers = R"(g (float[n,32] x) => (float[n,32] y)
    <float[32,32] v = {1}, float[32,32] w = {2}, float[32] b = {3}> {
    [first] h = MatMul(x, v)  s = Add(h, b)  r = Relu(s)  [second] y = MatMul(r, w) })";

std::string halved(const OptionValues& options) {
  return operators(*run_verified(parse(two_layers), "fp16", {.options = options}).model);
}

TEST(Fp16, ComputesInHalfBetweenTheInputsAndTheOutputs) {
  const Snapshot model = run_verified(parse(two_layers), "fp16").model;
  EXPECT_EQ(sketch(*model),
            "[v, w, b_float16] x_float16 = Cast(x); h = MatMul(x_float16, v); s = Add(h, "
            "b_float16); r = Relu(s); y_float16 = MatMul(r, w); y = Cast(y_float16)");
  EXPECT_EQ(run_passes(model, "fp16").model, model);
}

TEST(Fp16, ObeysItsOptions) {
  EXPECT_EQ(halved({{"fp16.scope", "weights"}}), "Cast Cast MatMul Add Relu MatMul");
  EXPECT_EQ(halved({{"fp16.keep-ops", "Relu"}}), "Cast MatMul Add Cast Relu Cast MatMul Cast");
  EXPECT_EQ(halved({{"fp16.keep", "sec*"}}), "Cast MatMul Add Relu Cast MatMul");
  EXPECT_EQ(halved({{"fp16.keep", "v"}}), "MatMul Add Relu Cast MatMul Cast");
  const Outcome typo = run_passes(parse(two_layers), "fp16",
                                  {.options = {{"fp16.keep-ops", "relu"}, {"fp16.keep", "z"}}});
  EXPECT_THAT(typo.passes[0].notes,
              ::testing::IsSupersetOf({HasSubstr("\"relu\""), HasSubstr("\"z\"")}));
}

TEST(Fp16, KeepsWhatWasNamedThroughMergesFoldsAndFusions) {
  const auto halved_weights = [](const OptionValues& options) {
    const Outcome outcome = run_verified(
        parse(
            R"(g (float[2,32] x) => (float[2,32] y) <float[32,32] a = {1}, float[32,32] twin = {1},
        float[32,32] folded = {2}, float[32,32] fused = {3}, float[32] bias = {4}, float[32,32] source = {5}, float[32,32] tied = {-5}> {
        h = Gemm(x, a)  i = Gemm(h, twin)  t = Transpose(folded)  j = Gemm(i, t)  k = Gemm(j, source)  [head] l = Gemm(k, tied)
        m = MatMul(l, fused)  y = Add(m, bias) })"),
        "dedup,tie,fold,fuse-gemm,fp16", {.options = options});
    std::string names;
    for (const Change& change : outcome.passes.back().changes)
      names += change.loss ? change.name + " " : "";
    EXPECT_THAT(outcome.passes.back().notes, ::testing::SizeIs(1));
    return names;
  };
  EXPECT_EQ(halved_weights({}), "a fused source t ");
  EXPECT_EQ(halved_weights({{"fp16.keep", "twin"}}), "fused source t ");
  EXPECT_EQ(halved_weights({{"fp16.keep", "folded"}}), "a fused source ");
  EXPECT_EQ(halved_weights({{"fp16.keep", "tied"}}), "a fused t ");
  EXPECT_EQ(halved_weights({{"fp16.keep", "head"}}), "a fused t ");
  EXPECT_EQ(halved_weights({{"fp16.keep-ops", "MatMul"}}), "a source t ");
}

TEST(Fp16, LeavesWeightsWhoseLastDigitsCount) {
  const std::string tiny =
      fmt::format("{}", fmt::join(std::vector<std::string_view>(5000, "1e-9"), ","));
  const Outcome outcome = run_passes(
      parse(fmt::format(
          R"(g (float[512] x, float[?,1] at) => (float[512] y, float[?,1024] c, float[5000] z)
      <float[512] divisor = {{1}}, float[512] prior = {{2}}, float[1,512] rate = {{3}}, float[5000] tiny = {{{}}}> {{
      d = Div(x, divisor)  v = Identity(prior)  l = Log(v)  y = Add(d, l)
      a = MatMul(at, rate)  b = Concat<axis = 1>(a, a)  c = Cos(b)  z = Neg(tiny) }})",
          tiny)),
      "fp16");
  EXPECT_THAT(outcome.steps, ::testing::IsEmpty());
  EXPECT_EQ(outcome.passes[0].skips.size(), 4);
}

TEST(Fp16, KeepsNormsMasksAndPositionsInFloat32) {
  const Snapshot model =
      run_verified(parse(R"(g (float[4,32] x, float[4,32] mask) => (float[4,32] y)
    <float[32,32] w = {1}, float eps = {1e-12}, float least = {-3e38}, float[4,1] at = {70000, 70001, 70002, 70003},
     float[1,32] rate = {2}, float big = {4000}> {
    p = MatMul(x, w)  h = Mul(p, big)  sq = Mul(h, h)  m = ReduceMean(sq)  e = Add(m, eps)  d = Sqrt(e)  n = Div(h, d)
    angle = MatMul(at, rate)  c = Cos(angle)  turned = Mul(n, c)
    a = Abs(mask)  one = Sign(a)  hide = Mul(one, least)  s = Add(turned, hide)  t = Softmax(s)  y = Add(t, turned) })"),
                   "fp16")
          .model;
  EXPECT_EQ(operators(*model),
            "Cast MatMul Mul Cast Mul ReduceMean Add Sqrt Div MatMul Cos Mul Abs Sign Mul Add "
            "Softmax Add");
}

TEST(Fp16, EveryOperatorThatFollowsStillRuns) {
  for (const int version : {13, 21}) {
    const Outcome outcome = run_verified(
        parse(opset(version) +
              fmt::format(R"(g (float[1,4,8,8] x) => (float[?,?] y, int64[?,?,?,?] i, int64[4] z)
    <float[8,4,3,3] w = {{1}}, float[8,8,3,3] u = {{2}}, float[4] scales = {{1, 1, 2, 2}}, float lo = {{-1}}, float hi = {{6}},
     float[1] slope = {{0.1}}, int64[8] pads = {{0, 0, 1, 1, 0, 0, 1, 1}}, int64[1] zero = {{0}}, int64[1] two = {{2}},
     int64[2] twice = {{1, 2}}, int64[2] flat = {{4, -1}}, int64[1,1] first = {{0}}> {{
    a = Conv(x, w)  b = ConvTranspose(a, u)  c = Resize(b, , scales)  d, i = MaxPool<kernel_shape = [2, 2]>(c)  z = Shape(d)
    e = Clip(d, lo, hi)  f = Pad(e, pads)  g = PRelu(f, slope)  h = LeakyRelu(g)  j = Elu(h)  {}  l = HardSigmoid(k)
    m = DepthToSpace<blocksize = 2>(l)  n = SpaceToDepth<blocksize = 2>(m)  o = Flatten(n)  p = Reshape(o, flat)
    q, r = Split<axis = 0{}>(p)  s = Max(q, r)  t = Min(s, hi)  v = Sub(t, r)  aa = Div(v, hi)  ab = Tanh(aa)  ac = Erf(ab)
    ad = Sigmoid(ac)  ae = Neg(ad)  af = Abs(ae)  ag = Concat<axis = 0>(af, q)  ah = Slice(ag, zero, two)  ai = Tile(ah, twice)
    aj = Unsqueeze(ai, zero)  ak = GatherND(aj, first)  al = Squeeze(ak, zero)  am = Transpose(al)  an = Expand(am, twice)
    pick = Greater(an, lo)  ao = Where(pick, an, hi)  ap = Identity(ao)  y = Einsum<equation = "ab,ac->bc">(ap, an) }})",
                          version == 21 ? "k0 = Gelu(j) k = HardSwish(k0)" : "k = Relu(j)",
                          version == 21 ? ", num_outputs = 2" : "")),
        "fp16");
    EXPECT_THAT(operators(*outcome.model),
                HasSubstr("Conv ConvTranspose Resize MaxPool Shape Clip"));
    EXPECT_THAT(operators(*outcome.model), HasSubstr("Tile Unsqueeze GatherND Squeeze Transpose"));
    EXPECT_EQ(stored_tensor(*outcome.model, value_named(*outcome.model, "scales"))->type,
              ElementType::float32);
  }
}

TEST(Fp16, ServesReadersInNestedGraphsAndFunctions) {
  const Snapshot model =
      run_verified(parse(opset(21) + R"(g (float[32] x, bool c) => (float[32] y, float[32,32] w)
    <float[32,32] w = {1}, int64 n = {2}, bool go = {1}> {
    h = MatMul(x, w)
    a = If(c) <then_branch = t () => (float[32] p) <float[32,32] v = {2}> { p = MatMul(h, v) },
               else_branch = e () => (float[32] q) { q = local.F(h, w) }>
    y = Loop(n, go, a) <body = b (int64 i, bool k, float[32] s) => (bool k2, float[32] s2) { k2 = Identity(k) s2 = MatMul(s, w) }> }
    <domain: "local", opset_import: ["": 21]> F (p, m) => (q) { own = Constant<value = float[32,32] {3}>() r = MatMul(p, m) q = MatMul(r, own) })"),
                   "fp16")
          .model;
  EXPECT_EQ(operators(*model),
            "Cast Cast MatMul Cast If{MatMul Cast}{F} Loop{Identity Cast MatMul Cast}");
  EXPECT_EQ(operators(*model, model->functions()[0].body), "Constant Cast MatMul MatMul");
}

TEST(Fp16, KeepsTheCapturesOfASearchEqual) {
  const Snapshot model =
      run_passes(parse(opset(21) + R"(g (int32[1,4] x) => (int32[1,4] y) <float[32,32] w = {1}> {
    y = com.microsoft.BeamSearch(x) <encoder = e (float[32] a) => (float[32] b) { b = MatMul(a, w) },
                                     decoder = d (float[32] c) => (float[32,32] f) { f = Sum(c, w) }> })"),
                 "fp16")
          .model;
  EXPECT_EQ(operators(*model), "BeamSearch{Cast MatMul Cast}{Cast Sum}");
  EXPECT_FALSE(default_target().has_uneven_captures(*model));
}

/// `count` times 0.5, but for one 1e6.
std::string with_outlier(size_t count, size_t place) {
  std::vector<std::string_view> items(count, "0.5");
  items[place] = "1e6";
  return fmt::format("{}", fmt::join(items, ","));
}

TEST(Fp16, FindsALargeValueWhereverItLies) {
  constexpr size_t count = 70'001;
  for (const size_t place : {size_t{0}, size_t{700}, size_t{32'768}, count - 1}) {
    const Outcome outcome = run_passes(
        parse(fmt::format("g () => (float[{0}] y) <float[{0}] w = {{{1}}}> {{ y = Neg(w) }}", count,
                          with_outlier(count, place))),
        "fp16");
    EXPECT_THAT(skips(outcome), HasSubstr("beyond ±65504")) << place;
    EXPECT_THAT(outcome.steps, ::testing::IsEmpty()) << place;
  }
}

TEST(Fp16, OneOrdinaryValueAmongZerosAndTinyOnesIsSeen) {
  std::vector<std::string_view> items(9000, "1e-9");
  items[700] = "0.5";
  EXPECT_EQ(operators_after("fp16", fmt::format("g () => (float[9000] y) <float[9000] w = {{{}}}> "
                                                "{{ y = Neg(w) }}",
                                                fmt::join(items, ","))),
            "Neg Cast");
}

TEST(Fp16, DoesNotNarrowALargeValueAsTheModelRuns) {
  EXPECT_EQ(operators_after("fp16", fmt::format(R"(g (float[4,32] x) => (float[4,32] y)
      <float[32,32] wild = {{{}}}, float[32,32] u = {{1}}, float[32,32] v = {{2}}, float[32,32] w = {{3}}> {{
      fits = MatMul(x, u)
      turned = Transpose(wild)
      large = MatMul(fits, turned)
      still_large = MatMul(large, v)
      bounded = Softsign(still_large)
      y = MatMul(bounded, w) }})",
                                                with_outlier(1024, 700))),
            "Cast Cast MatMul Cast Transpose MatMul MatMul Softsign Cast MatMul Cast");
}

TEST(Fp16, AnOverflowFailsVerification) {
  const Snapshot model =
      parse(R"(g (float[4,32] x) => (float[4,32] y) <float[32,32] w = {1}, float big = {8000}> {
    p = MatMul(x, w)  q = Mul(p, big)  y = Mul(q, big) })");
  EXPECT_THAT([&] { run_verified(model, "fp16"); },
              ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("infinity in float16")));
}

}  // namespace
}  // namespace tare::testing
