// constant-if and inline, which share the copying of graphs.

#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

TEST(ConstantIf, BringsTheBranchsInitializersAlongUnderFreeNames) {
  const Outcome outcome = run_verified(
      parse(
          R"(g (float[32] x) => (float[32] y, float[32] z) <bool c = {0}, float[32] w = {1}> { h = Add(x, w)
      y, z = If(c) <then_branch = t () => (float[32] a, float[32] b) { a = Neg(h) b = Abs(h) },
                    else_branch = e () => (float[32] p, float[32] w) <float[32] w = {2}> { p = Mul(h, w) }> })"),
      "constant-if");
  EXPECT_EQ(sketch(*outcome.model), "[w, w_1] h = Add(x, w); y = Mul(h, w_1); z = Identity(w_1)");
}

TEST(ConstantIf, StaysForAKeptNodeAtAnyDepth) {
  const Snapshot model = parse(R"(g (float[2] x, bool f) => (float[2] y) <bool c = {1}> {
      y = If(c) <then_branch = t () => (float[2] a) { a = Neg(x) }, else_branch = e () => (float[2] b) {
        b = If(f) <then_branch = u () => (float[2] deep) { deep = Abs(x) }, else_branch = v () => (float[2] q) { q = Exp(x) }> }> })");
  Recipe recipe;
  recipe.keep.globs = {"deep"};
  const Outcome outcome = run_passes(model, "constant-if", recipe);
  EXPECT_EQ(outcome.model, model);
  EXPECT_EQ(skips(outcome), "y: something in its branches is kept\n");
}

TEST(ConstantIf, FollowsAConditionThatShapesDecide) {
  EXPECT_EQ(
      operators_after(
          "constant-if",
          R"(g (float[n,1] x, bool f) => (float[n,1] y) <int64[1] one = {1}> { s = Shape<start = 1>(x) c = Equal(s, one)
      y = If(c) <then_branch = t () => (float[n,1] a) { h = Neg(x)
                   a = If(f) <then_branch = u () => (float[n,1] p) { p = Abs(h) }, else_branch = v () => (float[n,1] q) { q = Exp(h) }> },
                 else_branch = e () => (float[n,1] b) { b = Abs(x) }> })"),
      "Neg If{Abs}{Exp}");
}

TEST(Inline, BindsAttributesDefaultsAndOmittedInputsAtEveryDepth) {
  const Snapshot model =
      run_verified(
          parse(
              opset(21) +
              R"(g (float[4] x) => (float[4] y) { t = local.Outer<slope = 0.5>(x) y = local.Outer(t) }
      <domain: "local", opset_import: ["": 21, "local": 1]> Outer <slope: float = 0.25> (a) => (b) { t = local.Inner<alpha: float = @slope>(a) b = Neg(t) }
      <domain: "local", opset_import: ["": 21]> Inner <alpha> (a, least) => (b) { t = LeakyRelu<alpha: float = @alpha>(a) b = Clip(t, least) })"),
          "inline")
          .model;
  EXPECT_EQ(operators(*model), "LeakyRelu Clip Neg LeakyRelu Clip Neg");
  EXPECT_TRUE(model->functions().empty());
}

TEST(Inline, LeavesAFunctionOfAnotherOpsetOrThatCallsItself) {
  const Outcome outcome = run_passes(
      parse(opset(21) + R"(g (float[1] x) => (float y) { t = local.Again(x) y = local.Old(t) }
      <domain: "local", opset_import: ["": 11]> Old (a) => (b) { b = Squeeze<axes = [0]>(a) }
      <domain: "local", opset_import: ["local": 1]> Again (a) => (b) { b = local.Again(a) })"),
      "inline");
  EXPECT_EQ(skips(outcome),
            "t: the function calls itself\ny: the function needs another opset than the model\n");
}

}  // namespace
}  // namespace tare::testing
