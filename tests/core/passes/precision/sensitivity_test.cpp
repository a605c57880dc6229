#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

/// A model around these nodes, which give `y`. They may read the weights `v` and `w`.
std::string around(std::string_view nodes, std::string_view functions = "") {
  return opset(21) +
         fmt::format(R"(g (float[32,32] x, float[32,32] z, int64[32] ids, bool c) => (float[?,?] y)
      <float[32,32] v = {{1}}, float[32,32] w = {{2}}, float eps = {{1e-5}}, float one = {{1}}, float two = {{2}},
       float minus_half = {{-0.5}}, int64[1] last = {{-1}}, int64 turns = {{2}}, int64[3] pairs = {{32, 32, -1}}> {{
      {} }} {})",
                     nodes, functions);
}

/// The names of the weights that a pass changes, sorted: "v w".
std::string rounded_by(std::string_view pass, const std::string& text) {
  const Outcome outcome = run_passes(parse(text), pass);
  std::set<std::string> names;
  for (const Change& change : outcome.passes.back().changes) {
    if (change.loss) names.insert(change.name);
  }
  return fmt::format("{}", fmt::join(names, " "));
}

class LossyPass : public ::testing::TestWithParam<const char*> {
 protected:
  /// Of `v` and `w`, where `h` is x·v·w and `tail` makes `y` of it.
  static std::string rounded_before(const std::string& tail, std::string_view functions = "") {
    return rounded_by(
        GetParam(), around("a = MatMul(x, v)  r = Relu(a)  h = MatMul(r, w)  " + tail, functions));
  }
};

INSTANTIATE_TEST_SUITE_P(, LossyPass, ::testing::Values("fp16", "int8", "int4", "sparsify"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(LossyPass, SparesTheLastProductBeforeWhatNeedsEveryDigit) {
  for (const char* tail : {
           "y = Log(h)",
           "t = Transpose(h)  s = Add(t, eps)  m = Max(s, eps)  y = Log(m)",
           "m = ReduceMean(h, last)  y = Log(m)",
           "y = ReduceLogSum(h, last)",
           "s = Clip(h, eps)  y = Div(z, s)",
           "s = ReduceSum(h, last)  y = Div(z, s)",
           "s = ReduceSum(h, last)  y = Div(r, s)",
           "p = Mul(h, z)  s = ReduceSum(p, last)  y = Div(z, s)",
           "y = Reciprocal(h)",
           "y = Pow(h, minus_half)",
           "y = Sqrt(h)",
           "e = Exp(h)  s = Concat<axis = 0>(e, z)  y = Cos(s)",
           "s = Sin(h)  y = Div(s, h)",
           "i = Cast<to = 6>(h)  y = Cast<to = 1>(i)",
           "i = CastLike(h, ids)  y = Cast<to = 1>(i)",
           "y = Floor(h)",
           "p = MatMul(z, h)  y = Log(p)",
           "peak = ReduceMax(h)  s = Div(h, peak)  y = Log(s)",
           "list = SequenceConstruct(z, z, h)  s = SequenceAt(list, turns)  y = Log(s)",
       }) {
    EXPECT_EQ(rounded_before(tail), "v") << tail;
  }
}

TEST_P(LossyPass, TakesLearnedWeightsBeforeNormalizationsAndActivations) {
  for (
      const char* tail : {
          "s = Softmax(h)  y = Log(s)",
          "e = Exp(h)  s = ReduceSum(e, last)  p = Div(e, s)  y = Log(p)",
          "i = ArgMax(h)  j = Cast<to = 6>(i)  y = Cast<to = 1>(j)",
          "k = Neg(last)  top, i = TopK(h, k)  j = Cast<to = 6>(i)  y = Cast<to = 1>(j)",
          "b = Greater(h, one)  i = Cast<to = 7>(b)  y = Cast<to = 1>(i)",
          "s = Shape(h)  f = Cast<to = 1>(s)  p = ReduceProd(f)  y = Div(h, p)",
          "n = LpNormalization(h)  y = Log(n)",
          "y = Div(h, two)",
          "y = Pow(h, two)",
          "y = CastLike(h, z)",
          // Layer normalization, as PyTorch, TensorFlow and Flax spell it.
          R"(m = ReduceMean(h, last)  d = Sub(h, m)  q = Pow(d, two)  var = ReduceMean(q, last)
              e = Add(var, eps)  s = Sqrt(e)  n = Div(d, s)  y = Sin(n))",
          R"(m = ReduceMean(h, last)  d = Sub(h, m)  q = Mul(d, d)  var = ReduceMean(q, last)
              e = Add(var, eps)  s = Sqrt(e)  i = Reciprocal(s)  k = Mul(i, two)
              p = Mul(h, k)  o = Mul(m, k)  n = Sub(p, o)  y = Sin(n))",
          R"(m = ReduceMean(h, last)  q = Mul(h, h)  mq = ReduceMean(q, last)  mm = Mul(m, m)
              var = Sub(mq, mm)  e = Add(var, eps)  i = Pow(e, minus_half)  d = Sub(h, m)  y = Mul(d, i))",
          // RMS and L2 normalization, and a cosine.
          R"(q = Pow(h, two)  m = ReduceMean(q, last)  e = Add(m, eps)  s = Sqrt(e)
              i = Div(one, s)  y = Mul(h, i))",
          "n = ReduceL2(h, last)  k = Clip(n, eps)  s = Shape(h)  e = Expand(k, s)  y = Div(h, e)",
          R"(p = Mul(h, z)  dot = ReduceSum(p, last)  nh = ReduceL2(h, last)  nz = ReduceL2(z, last)
              n = Mul(nh, nz)  y = Div(dot, n))",
          // SiLU, softplus and snake.
          "n = Neg(h)  e = Exp(n)  s = Add(e, one)  y = Div(h, s)",
          "e = Exp(h)  s = Add(e, one)  y = Log(s)",
          "t = Mul(two, h)  s = Sin(t)  q = Pow(s, two)  k = Div(q, two)  y = Add(h, k)",
      }) {
    EXPECT_EQ(rounded_before(tail), "v w") << tail;
  }
}

TEST_P(LossyPass, FollowsAValueThroughControlFlow) {
  for (
      const char* tail : {
          R"(y = If(c) <then_branch = t () => (float[32,32] p) { p = Log(h) },
                         else_branch = e () => (float[32,32] q) { q = Neg(z) }>)",
          R"(s = If(c) <then_branch = t () => (float[32,32] p) { p = Neg(z) },
                         else_branch = e () => (float[32,32] q) { q = Abs(h) }>
              y = Log(s))",
          // It reaches the Log only on the second turn.
          R"(y, rest = Loop(turns, c, z, h) <body = b (int64 i, bool go, float[32,32] p, float[32,32] q)
                  => (bool on, float[32,32] p2, float[32,32] q2) {
                on = Identity(go)  p2 = Abs(q)  q2 = Log(p) }>)",
          R"(s = Loop(turns, c) <body = b (int64 i, bool go) => (bool on, float[32] row) {
                on = Identity(go)  row = Gather(h, i) }>
              y = Log(s))",
          R"(y = Scan(h) <num_scan_inputs = 1, body = b (float[32] row) => (float[32] out) {
                out = Log(row) }>)",
      }) {
    EXPECT_EQ(rounded_before(tail), "v") << tail;
  }
}

constexpr const char* small_functions = R"(
    <domain: "local", opset_import: ["": 21]> Decibels (p) => (q) { q = Log(p) }
    <domain: "local", opset_import: ["": 21]> Size (p) => (q) { q = Abs(p) }
    <domain: "local", opset_import: ["": 21]> Convert <type> (p) => (q) { q = Cast<to: int = @type>(p) }
    <domain: "local", opset_import: ["": 21]> Like (p, other) => (q) { n = Neg(other)  q = CastLike(p, n) }
    <domain: "local", opset_import: ["": 21]> Over (p, d) => (q) { q = Div(p, d) })";

TEST_P(LossyPass, JudgesEachCallOfAFunctionByItself) {
  const auto rounded = [](const char* tail) { return rounded_before(tail, small_functions); };
  EXPECT_EQ(rounded("y = local.Decibels(h)"), "v");
  EXPECT_EQ(rounded("s = local.Size(h)  y = Log(s)"), "v");
  EXPECT_EQ(rounded("s = local.Size(z)  l = Log(s)  t = local.Size(h)  y = Add(l, t)"), "v w");
  EXPECT_EQ(rounded("i = local.Convert<type = 7>(h)  y = local.Convert<type = 1>(i)"), "v");
  EXPECT_EQ(rounded("i = local.Convert<type = 7>(z)  y = local.Convert<type = 1>(h)"), "v w");
  EXPECT_EQ(rounded("i = local.Like(h, ids)  y = local.Like(i, z)"), "v");
  EXPECT_EQ(rounded("i = local.Like(z, ids)  y = local.Like(h, z)"), "v w");
  EXPECT_EQ(rounded("n = ReduceL2(h, last)  y = local.Over(h, n)"), "v w");
}

TEST_P(LossyPass, SparesWhatGoesIntoCallsThatAreTooManyToFollow) {
  std::string functions =
      R"(<domain: "local", opset_import: ["": 21]> F40 (p) => (q) { q = Log(p) })";
  for (int level = 39; level >= 0; --level) {
    functions += fmt::format(
        R"( <domain: "local", opset_import: ["": 21, "local": 1]> F{} (p) => (q) {{ q = local.F{}(p) }})",
        level, level + 1);
  }
  EXPECT_EQ(rounded_before("y = local.F0(h)", functions), "v");
}

TEST_P(LossyPass, SparesTheFourierTransformBeforeAFilterBank) {
  for (const char* power :
       {"parts = Reshape(f, pairs)  p = ReduceSumSquare<keepdims = 0>(parts, last)",
        "re = Mul(f, f)  im = Pow(z, two)  s = Add(re, im)  p = Sqrt(s)"}) {
    const std::string nodes =
        fmt::format("f = MatMul(x, v)  {}  mel = MatMul(p, w)  y = Log(mel)", power);
    EXPECT_EQ(rounded_by(GetParam(), around(nodes)), "") << power;
  }
}

TEST_P(LossyPass, SparesAFilterBankHoweverItIsRead) {
  for (const char* product : {"t = Transpose(w)  h = MatMul(t, r)", "h = Gemm<transB = 1>(r, w)",
                              "s = Shape(x)  e = Expand(w, s)  h = MatMul(r, e)"}) {
    const std::string nodes = fmt::format("r = MatMul(x, v)  {}  y = Log(h)", product);
    EXPECT_EQ(rounded_by(GetParam(), around(nodes)), "v") << product;
  }
}

TEST(SensitiveTables, StayWhileEmbeddingsAreRounded) {
  for (const char* pass : {"fp16", "int8", "int4"}) {
    for (const char* use : {"i = Cast<to = 7>(row)", "i = Equal(row, x)", "i = Less(x, row)"}) {
      const std::string nodes = fmt::format(
          "row = Gather(w, ids)  {}  f = Cast<to = 1>(i)  e = Gather(v, ids)  y = Add(e, f)", use);
      EXPECT_EQ(rounded_by(pass, around(nodes)), "v") << pass << use;
    }
    EXPECT_EQ(rounded_by(pass, around("e = Gather(v, ids)  h = MatMul(e, w)  y = Log(h)")), "v");
  }
}

TEST(SensitiveTables, AWindowStaysInFloat32) {
  EXPECT_THAT(skips(run_passes(parse(R"(g (float[1,2000,1] x) => (float[1,?,257,2] y)
      <float[512] window = {1}, int64 hop = {160}> { y = STFT(x, hop, window) })"),
                               "fp16")),
              HasSubstr("window: it is the window of a spectrum"));
  EXPECT_EQ(rounded_by("fp16", around(R"(framed = Mul(x, v)
      f = MatMul(framed, w)
      parts = Reshape(f, pairs)
      power = ReduceSumSquare<keepdims = 0>(parts, last)
      mel = MatMul(power, w)
      y = Log(mel))")),
            "");
}

TEST(SensitiveTables, AreNotClippedEither) {
  const Outcome outcome = run_passes(parse(R"(g (float[2] x) => (int64[2] i, float[2] y)
      <float[2] ids = {3, 70000}, float[2] w = {4, 80000}> {
      i = Cast<to = 7>(ids)
      y = Mul(x, w) })"),
                                     "fp16-clip");
  EXPECT_EQ(skips(outcome), "ids: it gives integers, which rounding would change\n");
  ASSERT_EQ(outcome.passes[0].changes.size(), 1);
  EXPECT_EQ(outcome.passes[0].changes[0].name, "w");
}

TEST(SensitiveArithmetic, StaysInFloat32EvenWithASmallWeight) {
  EXPECT_EQ(operators_after("fp16", R"(g (float[4,32] x) => (float[4,2] y)
      <float[32,32] w = {1}, float[32,2] rates = {2}> {
      h = MatMul(x, w)
      angle = MatMul(h, rates)
      turned = Neg(angle)
      y = Cos(turned) })"),
            "Cast MatMul Cast MatMul Neg Cos");
}

TEST_P(LossyPass, KeepsAFunctionRightForEveryTypeThatItIsCalledWith) {
  const Outcome outcome = run_verified(
      parse(opset(21) + R"(g (float[4,32] x, double[4,32] z) => (float[4,32] y, double[4,32] wide)
      <float[32,32] w = {1}, float[32,32] v = {2}> {
      h = MatMul(x, w)
      narrow = local.Layer(h)
      y = MatMul(narrow, v)
      wide = local.Layer(z) }
      <domain: "local", opset_import: ["": 21]> Layer (p) => (q) {
      own = Constant<value = float[32,32] {3}>()
      typed = CastLike(own, p)
      q = MatMul(p, typed) })"),
      GetParam(),
      {.options = GetParam() == std::string_view("sparsify")
                      ? OptionValues{{"sparsify.share", "0.1"}}
                      : OptionValues{}});
  EXPECT_THAT(operators(*outcome.model, outcome.model->functions()[0].body),
              ::testing::EndsWith("CastLike MatMul"));
  EXPECT_THAT(outcome.steps, ::testing::SizeIs(1));
}

}  // namespace
}  // namespace tare::testing
