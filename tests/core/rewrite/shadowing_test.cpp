// A branch's weight with the name of an outer value, which ONNX Runtime may take in its place.

#include "core/rewrite/shadowing.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// The first branch has a `w` of its own, from that seed. `other` is the second branch's node.
Snapshot with_inner_w(int seed, std::string_view other) {
  return parse(fmt::format(
      R"(g (bool c, float[32] x) => (float[32] y) <float[32,32] w = {{1}}> {{
      y = If(c) <then_branch = t () => (float[32] a) <float[32,32] w = {{{}}}> {{ a = MatMul(x, w) }},
                 else_branch = e () => (float[32] b) {{ b = {} }}> }})",
      seed, other));
}

TEST(Shadowing, LossyPassesLeaveBothWeightsAndSayWhy) {
  const Snapshot model = with_inner_w(2, "MatMul(x, w)");
  for (const char* pass : {"fp16", "int8", "int4", "sparsify"}) {
    const Outcome outcome = run_passes(model, pass);
    EXPECT_EQ(outcome.model, model) << pass;
    EXPECT_EQ(skips(outcome), fmt::format("w: {0}\nw: {0}\n", shadowing_reason)) << pass;
  }
}

TEST(Shadowing, IsHarmlessIfNoBranchReadsTheOuterValueOrBothAreEqual) {
  for (const Snapshot& model : {with_inner_w(2, "Neg(x)"), with_inner_w(1, "MatMul(x, w)")}) {
    const Outcome outcome = run_passes(model, "int8");
    EXPECT_NE(outcome.model, model);
    EXPECT_THAT(skips(outcome), Not(HasSubstr(shadowing_reason)));
  }
}

TEST(Shadowing, NothingIsComputedFromTheInnerWeight) {
  const Snapshot model = parse(R"(g (bool c, int64[1] w) => (int64[1] y) {
      y = If(c) <then_branch = t () => (int64[1] a) <int64[1] w = {2}> { n = Neg(w) a = Mul(n, n) },
                 else_branch = e () => (int64[1] b) { idle = Abs(w) b = Constant<value_ints = [7]>() }> })");
  EXPECT_EQ(sketch(*run_passes(model, "prune,fold-shapes,fold").model), sketch(*model));
}

TEST(Shadowing, TheOuterValueGetsNoNewReader) {
  const Snapshot model = parse(R"(g (bool c, float[2,3] w) => (float[2,3] y, float[2,3] z) {
      turned = Transpose(w) back = Transpose(turned)
      y = If(c) <then_branch = t () => (float[2,3] a) <float[2,3] w = {1, 2, 3, 4, 5, 6}> { a = Neg(w) },
                 else_branch = e () => (float[2,3] b) { b = Abs(w) }>
      z = If(c) <then_branch = u () => (float[2,3] p) { p = Neg(back) },
                 else_branch = v () => (float[2,3] q) { q = Exp(y) }> })");
  EXPECT_EQ(run_passes(model, "chains").model, model);
}

TEST(Shadowing, IsNotCopiedOutOfABranch) {
  const Snapshot model = parse(R"(g (bool c, float[2] w) => (float[2] y) <bool always = {1}> {
      y = If(always) <then_branch = u () => (float[2] p) {
                        p = If(c) <then_branch = t () => (float[2] a) <float[2] w = {2, 3}> { a = Neg(w) },
                                   else_branch = e () => (float[2] b) { b = Abs(w) }> },
                      else_branch = v () => (float[2] q) { q = Exp(w) }> })");
  EXPECT_EQ(run_passes(model, "constant-if").model, model);
}

TEST(Shadowing, IsNotCopiedOutOfAFunction) {
  const Snapshot model = parse(opset(21) + R"(
      g (bool c, float[2] x) => (float[2] y) { y = local.Pick(c, x) }
      <domain: "local", opset_import: ["": 21]>
      Pick (f, w) => (r) {
        r = If(f) <then_branch = t () => (float[2] a) <float[2] w = {2, 3}> { a = Neg(w) },
                   else_branch = e () => (float[2] b) { b = Abs(w) }> })");
  const Outcome outcome = run_passes(model, "inline");
  EXPECT_EQ(outcome.model, model);
  EXPECT_THAT(skips(outcome), HasSubstr(shadowing_reason));
}

TEST(Shadowing, AnIfThatNothingNeedsStillGoes) {
  EXPECT_EQ(after("prune", R"(g (bool c, float[2] w) => (float[2] y) { y = Exp(w)
      idle = If(c) <then_branch = t () => (float[2] a) <float[2] w = {2, 3}> { a = Neg(w) },
                    else_branch = e () => (float[2] b) { b = Abs(w) }> })"),
            "y = Exp(w)");
}

}  // namespace
}  // namespace tare::testing
