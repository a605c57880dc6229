#include <gmock/gmock.h>

#include "core/shapes/types.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

std::string type_of(const std::string& text, const char* value, Trust trust = Trust::declarations) {
  const Snapshot model = parse(text);
  Progress progress;
  return describe(infer_types(*model, progress, {trust}).of(value_named(*model, value)));
}

TEST(Inference, FollowsComputedShapes) {
  const std::string text = R"(g (float[batch,length,64] x, float[batch,past,64] cache) => (float y)
      <int64[2] heads = {4, -1}, int64[2] rows = {-1, 64}> {
        all = Concat<axis = 1>(cache, x)  leading = Shape<end = 2>(all)  target = Concat<axis = 0>(leading, heads)
        split = Reshape(all, target)  flat = Reshape(x, rows)  y = ReduceSum<keepdims = 0>(split) })";
  EXPECT_EQ(type_of(text, "split"), "float32 batch×length+past×4×16");
  EXPECT_EQ(type_of(text, "flat"), "float32 batch*length×64");
}

TEST(Inference, ResizeTakesTheSizesOfAnotherValue) {
  const std::string text = opset(19) + R"(g (float[n,1,9,9] x, float[m,1,h,w] like) => () {
      all = Shape(like)  sides = Shape<start = 2>(like)
      whole = Resize(x, "", "", all)  turned = Resize<axes = [-1, 2]>(x, "", "", sides)
      fitted = Resize<axes = [2, 3], keep_aspect_ratio_policy = "not_larger">(x, "", "", sides) })";
  EXPECT_EQ(type_of(text, "whole"), "float32 m×1×h×w");
  EXPECT_EQ(type_of(text, "turned"), "float32 n×1×w×h");
  EXPECT_THAT(type_of(text, "fitted"), ::testing::EndsWith("×?×?"));
}

TEST(Inference, BroadcastsTheLettersOfEinsum) {
  EXPECT_EQ(type_of(R"(g (float[1,3,8] a, float[2,5,8] b) => (float y) {
      y = Einsum<equation = "bid,bjd->bji">(a, b) })",
                    "y", Trust::proof),
            "float32 2×5×3");
}

TEST(Inference, AnImplicitEinsumKeepsTheLettersThatOccurOnceInOrder) {
  EXPECT_EQ(type_of(R"(g (float[2,3] a, float[2,5] b) => (float y) {
      y = Einsum<equation = "kj,ki">(a, b) })",
                    "y", Trust::proof),
            "float32 5×3");
}

TEST(Inference, EntersBranchesLoopsAndFunctions) {
  const std::string text = opset(21) + R"(g (float[n,3] x, bool c, int64 trips) => () {
        either = If(c) <then_branch = t () => (a) { a = Neg(x) }, else_branch = e () => (b) { b = Concat<axis = 1>(x, x) }>
        stacked = Loop(trips, "") <body = l (int64 i, bool go) => (bool again, row) { again = Identity(go) row = Abs(x) }>
        turned = local.Turn<order = [1, 0]>(x) }
      <domain: "local", opset_import: ["": 21]> Turn <order> (p) => (q) { q = Transpose<perm: ints = @order>(p) })";
  EXPECT_EQ(type_of(text, "either"), "float32 n×?");
  EXPECT_EQ(type_of(text, "stacked"), "float32 ?×n×3");
  EXPECT_EQ(type_of(text, "turned"), "float32 3×n");
  EXPECT_EQ(type_of(text, "p"), "float32 n×3");
  EXPECT_EQ(type_of(text, "p", Trust::proof), "float32 ?×3");
}

TEST(Inference, NodesInTheBranchesOfAFunctionCountAgainstTheCallsThatAreFollowed) {
  std::string calls;
  std::string chain;
  for (int i = 0; i < 400; ++i) {
    calls += " y" + std::to_string(i) + " = local.Pick(c, x)";
    chain += " v" + std::to_string(i + 1) + " = Neg(v" + std::to_string(i) + ")";
  }
  const Snapshot model = parse(opset(21) + "g (float[3] x, bool c) => () {" + calls + R"( }
      <domain: "local", opset_import: ["": 21]> Pick (go, v0) => (q) {
        q = If(go) <else_branch = e () => (b) { b = Abs(v0) }, then_branch = t () => (v400) {)" +
                               chain + " }> }");
  Progress progress;
  const Types types = infer_types(*model, progress);
  EXPECT_EQ(describe(types.of(value_named(*model, "y0"))), "float32 3");
  EXPECT_EQ(types.of(value_named(*model, "y399")).kind, Type::Kind::unknown);
}

TEST(Inference, AProofDoesNotRestOnDeclaredShapes) {
  const std::string text =
      opset(21) +
      "g (float[n] x) => (float[1] y) <float[1] a> { a = com.microsoft.Odd(x) y = Neg(a) }";
  EXPECT_EQ(type_of(text, "y"), "float32 1");
  EXPECT_EQ(type_of(text, "y", Trust::proof), "float32");
}

TEST(Inference, ReportsANodeThatDoesNotFitAndGoesOn) {
  const Snapshot model =
      parse("g (float[2,3] x) => () { a = MatMul(x, x) b = Neg(a) c = Gather(x) d = Abs(x) }");
  Progress progress;
  const Types types = infer_types(*model, progress);
  EXPECT_EQ(types.problems().size(), 2);
  EXPECT_EQ(describe(types.of(value_named(*model, "d"))), "float32 2×3");
}

TEST(Expressions, SimplifyOnlyWhatHoldsForAllSizes) {
  Expressions math;
  const Expr a = math.unknown_size("a");
  const Expr b = math.unknown_size("b");
  EXPECT_EQ(math.divide(math.product({a, 12, b}), math.multiply(b, 4)), math.multiply(3, a));
  EXPECT_NE(math.multiply(math.divide(a, 2), 2), a);
  EXPECT_EQ(math.divide(-7, 2), Expr(-3));
  EXPECT_EQ(math.min(a, math.add(a, b)), a);
  EXPECT_FALSE(math.at_most(a, b));
  EXPECT_EQ(math.broadcast(math.broadcast(a, b), a), math.broadcast(b, a));
  EXPECT_FALSE(math.add(INT64_MAX, 1).number());
  EXPECT_FALSE(math.divide(1, 0).number());
}

}  // namespace
}  // namespace tare::testing
