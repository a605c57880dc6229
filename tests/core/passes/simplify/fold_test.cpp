#include <gmock/gmock.h>

#include "core/runtime/worker_backend.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

TEST(Fold, ComputesChainsAtEveryDepth) {
  const Snapshot model =
      run_verified(
          parse(
              opset(21) +
              R"(g (float[32] x, bool c) => (float[32] y) <float[32,32] w = {1}, float[32] b = {2}> {
        turned = Transpose(w)  doubled = Add(turned, turned)  h = MatMul(x, doubled)
        y = If(c) <then_branch = t () => (float[32] p) { s = Sin(b) p = Add(h, s) }, else_branch = e () => (float[32] q) { q = local.F(h) }> }
      <domain: "local", opset_import: ["": 21]> F (a) => (r) { k = Constant<value = float[32] {3}>() e = Exp(k) r = Mul(a, e) })"),
          "fold")
          .model;
  EXPECT_EQ(operators(*model), "MatMul If{Add}{F}");
  EXPECT_EQ(operators(*model, model->functions()[0].body), "Constant Mul");
}

TEST(Fold, NeverEnlargesTheFileAndSaysSo) {
  const Outcome outcome = run_verified(parse(R"(g (float[64] x) => (float[64] y)
      <int64[2] s = {64, 64}, float[64,64] w = {1}, int8[2] q = {1, 2}, float scale = {0.5}> {
        filled = ConstantOfShape(s)  turned = Transpose(w)  real = DequantizeLinear(q, scale)  total = ReduceSum(real)
        all = Sum(filled, x, turned, w, total)  y = MatMul(x, all) })"),
                                       "fold");
  EXPECT_TRUE(outcome.steps.empty());
  EXPECT_THAT(skips(outcome), ::testing::AllOf(HasSubstr("filled: the file would grow"),
                                               HasSubstr("turned: the file would grow"),
                                               HasSubstr("real: it would undo")));
}

TEST(Fold, PassesThroughALargerValueToASmallOne) {
  EXPECT_EQ(operators_after("fold", R"(g (float[1,1] x) => (float[1,1] y) <int64[2] s = {64, 64}> {
      filled = ConstantOfShape<value = float[1] {2}>(s)  total = ReduceSum(filled)  y = Add(x, total) })"),
            "Add");
}

TEST(Fold, LeavesWhatIsRandomOrOverridable) {
  EXPECT_EQ(after("fold",
                  "g (float[32] d) => (float[32] y) <float[32] d = {1}, float[32] w = {2}> { a = "
                  "Neg(d) r = RandomNormalLike(w) y = Add(a, r) }"),
            "[d, w] a = Neg(d); r = RandomNormalLike(w); y = Add(a, r)");
}

TEST(Fold, AnOperatorThatTheRuntimeLacksDoesNotStopTheOthers) {
  const Outcome outcome = run_passes(parse("g () => (bfloat16[1] a, float[32] b) <bfloat16[1] h = "
                                           "{1}, float[32] w = {1}> { a = Erf(h) b = Erf(w) }"),
                                     "fold");
  EXPECT_EQ(sketch(*outcome.model), "[h, b] a = Erf(h)");
  EXPECT_THAT(skips(outcome), HasSubstr("a: ONNX Runtime cannot compute it"));
}

TEST(Fold, LeavesWhatWouldBreakInABranchThatNeverRuns) {
  const auto skipped = [](const std::string& branch) {
    return skips(run_passes(
        parse(
            R"(g (int64[2,3] x, bool c) => (int64[2,3] y) <int64[1] zero = {0}, float[1] real = {0}> {
        y = If(c) <else_branch = e () => (int64[2,3] b) { b = Neg(x) }, then_branch = t () => (int64[2,3] a) {)" +
            branch + "}> }"),
        "fold"));
  };
  EXPECT_THAT(skipped("[dividing] k = Div(zero, zero) a = Add(x, k)"),
              HasSubstr("dividing: ONNX Runtime cannot compute it"));
  EXPECT_THAT(skipped("k = Cast<to = 7>(real) q = Squeeze(x, k) a = Unsqueeze(q, zero)"),
              HasSubstr("would then fail shape inference"));
}

TEST(Fold, LeavesAHalfThatOverflows) {
  EXPECT_THAT(skips(run_passes(parse("g () => (float16[1] y) <float16[1] thousand = {25552}> { y = "
                                     "Mul(thousand, thousand) }"),
                               "fold")),
              HasSubstr("overflows float16"));
}

TEST(Fold, WithoutAWorkerItSkipsAndSaysWhy) {
  WorkerBackend missing({.program = "/nowhere/tare-worker"});
  EXPECT_THAT(skips(run_passes(parse("g () => (float[32] y) <float[32] w = {1}> { y = Neg(w) }"),
                               "fold", {.backend = &missing})),
              HasSubstr("worker that runs models is missing"));
}

}  // namespace
}  // namespace tare::testing
