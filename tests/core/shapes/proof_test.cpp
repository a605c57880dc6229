// Trust::proof believes only what ONNX Runtime enforces.

#include <gmock/gmock.h>

#include "core/shapes/facts.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

/// The proved shape of `y`: numbers, "x0" for a size that equals that axis of `x`, or else "?".
std::string proved_shape(const std::string& text) {
  const Snapshot model = parse(text);
  Progress progress;
  const Facts facts = infer_facts(*model, {Trust::proof}, progress);
  const Exprs input = facts[value_named(*model, "x")].dims.value_or(Exprs{});
  const std::optional<Exprs>& dims = facts[value_named(*model, "y")].dims;
  if (!dims) return "any rank";
  std::string shape;
  for (const Expr size : *dims) {
    const auto axis = std::ranges::find(input, size);
    shape += shape.empty() ? "" : " ";
    shape += size.number()         ? std::to_string(*size.number())
             : axis != input.end() ? "x" + std::to_string(axis - input.begin())
                                   : "?";
  }
  return shape;
}

/// Whether the integers `a` and `b` that these nodes compute are proved to be equal.
bool are_proved_equal(const std::string& nodes) {
  const Snapshot model = parse(R"(g (float[n] x, int64[1] seed, int32[1] small) => ()
      <int64[1] large = {4611686018427387904}, int64[1] four = {4}, int32[1] two = {2}> {
        size = Shape(x) )" + nodes +
                               "}");
  Progress progress;
  const Facts facts = infer_facts(*model, {Trust::proof}, progress);
  const std::optional<Exprs>& first = facts[value_named(*model, "a")].items;
  return first && first == facts[value_named(*model, "b")].items;
}

TEST(Proof, AnInputWithoutDimensionsTakesAnyShape) {
  EXPECT_EQ(proved_shape("g (float x) => () { y = Neg(x) }"), "any rank");
}

TEST(Proof, AnEmptyPartDoesNotDecideTheOtherSizesOfAConcat) {
  const auto joined = [](const std::string& other, const std::string& order) {
    return proved_shape("g (float[b,s,4] x, " + other + " other) => () { y = Concat<axis = 1>(" +
                        order + ") }");
  };
  EXPECT_EQ(joined("float[1,0,4]", "other, x"), "? x1 4");
  EXPECT_EQ(joined("float[1,0,4]", "x, other"), "x0 x1 4");
  EXPECT_EQ(joined("float[1,p,4]", "x, other"), "? ? 4");
  EXPECT_EQ(joined("float[1,2,4]", "x, other"), "1 ? 4");
}

TEST(Proof, PadsBesideAutoPadSayNothing) {
  const auto pooled = [](const std::string& attributes) {
    return proved_shape("g (float[1,1,8] x) => () { y = MaxPool<kernel_shape = [3], " + attributes +
                        ">(x) }");
  };
  EXPECT_EQ(pooled("pads = [1, 1]"), "1 1 8");
  EXPECT_EQ(pooled("pads = [1, 1], auto_pad = \"VALID\""), "? ? ?");
}

TEST(Proof, AComputedSizeCountsOnlyIfZeroWouldGiveTheSameOrFail) {
  const auto reshaped = [](const std::string& nodes) {
    return proved_shape(R"(g (float[b,s,4] x) => () <int64[1] rest = {-1}, int64[1] four = {4},
                                                     int64[2] rows = {-1, 4}> {
        batch = Shape<end = 1>(x)
        length = Shape<start = 1, end = 2>(x)
        both = Concat<axis = 0>(batch, length, four) )" +
                        nodes + "}");
  };
  EXPECT_EQ(reshaped("t = Concat<axis = 0>(length, rest, four)  y = Reshape(x, t)"), "? ? 4");
  EXPECT_EQ(reshaped("t = Concat<axis = 0>(batch, rest, four)  y = Reshape(x, t)"), "x0 x1 4");
  EXPECT_EQ(reshaped("flat = Reshape(x, rows)  y = Reshape(flat, both)"), "x0 ? 4");
  EXPECT_EQ(reshaped("flat = Reshape(x, rows)  y = Reshape<allowzero = 1>(flat, both)"), "x0 x1 4");
  // The first Reshape fails unless there is a length.
  EXPECT_EQ(reshaped(R"(t = Concat<axis = 0>(batch, length, rest)
                        checked = Reshape(x, t)
                        flat = Reshape(x, rows)
                        y = Reshape(flat, both))"),
            "x0 x1 4");
}

TEST(Proof, WhatABranchChecksDoesNotHoldOutsideIt) {
  EXPECT_EQ(proved_shape(R"(g (float[b,s,4] x, bool[1] c) => ()
      <int64[3] keep = {0, 0, -1}, int64[2] rows = {-1, 4}> {
        checked = If(c) <then_branch = t () => (float[] p) { p = Reshape(x, keep) },
                         else_branch = e () => (float[] q) { q = Neg(x) }>
        flat = Reshape(x, rows)
        shape = Shape(x)
        y = Reshape(flat, shape) })"),
            "x0 ? 4");
}

TEST(Proof, FollowsTheRuntimeWhereItAllowsMoreThanTheStandard) {
  EXPECT_EQ(proved_shape("g (float[1,4] x, float[3,4] s) => () { y = PRelu(x, s) }"), "3 4");
  EXPECT_EQ(proved_shape("g (float[1,2,k] x, float[3,k,4] w) => () { y = MatMul(x, w) }"), "? 2 4");
  EXPECT_EQ(proved_shape("g (float[1,2,5] x, float[3,k,4] w) => () { y = MatMul(x, w) }"), "3 2 4");
  const auto reduced = [](const std::string& shape, const std::string& attributes) {
    return proved_shape(opset(17) + "g (float[" + shape + "] x) => () { y = ReduceMean<" +
                        attributes + ">(x) }");
  };
  EXPECT_EQ(reduced("n,4", "axes = [-1]"), "x0 ?");
  EXPECT_EQ(reduced("n,4", "axes = [-1], keepdims = 0"), "any rank");
  EXPECT_EQ(reduced("n,4", "axes = [1], keepdims = 0"), "x0");
  EXPECT_EQ(reduced("3,4", "axes = [-1]"), "3 1");
}

TEST(Proof, IntegersWrap) {
  const std::string size_is_b = " b = Identity(size)";
  EXPECT_TRUE(are_proved_equal("t = Mul(size, four)  a = Div(t, four)" + size_is_b));
  EXPECT_FALSE(are_proved_equal("t = Mul(size, large)  a = Div(t, large)" + size_is_b));
  EXPECT_FALSE(are_proved_equal("t = Cast<to = 6>(size)  a = Cast<to = 7>(t)" + size_is_b));
  EXPECT_FALSE(are_proved_equal("b = Neg(seed)  t = Mul(b, four)  a = Div(t, four)"));
  EXPECT_FALSE(are_proved_equal("b = Cast<to = 6>(size)  t = Mul(b, two)  a = Div(t, two)"));
  EXPECT_TRUE(are_proved_equal("a = Cast<to = 6>(size)  b = Cast<to = 6>(size)"));
}

TEST(Proof, OperatorsThatCountKeepTheirOtherSizes) {
  const auto shape_of = [](const std::string& node) {
    return proved_shape("g (float[n,3,m] x, bool[k] chosen, float[1,1,3] scores) => () {" + node +
                        "}");
  };
  EXPECT_EQ(shape_of("y = NonZero(x)"), "3 ?");
  EXPECT_EQ(shape_of("y = Compress<axis = -1>(x, chosen)"), "x0 3 ?");
  EXPECT_EQ(shape_of("y = NonMaxSuppression(x, scores)"), "? 3");
  EXPECT_EQ(shape_of("y = RandomNormalLike(x)"), "x0 3 x2");
  EXPECT_EQ(shape_of("s = Size(x)  y = NonZero(s)"), "? ?");
}

TEST(Proof, AReversedAxisKeepsItsSize) {
  const auto shape_until = [](const std::string& end) {
    return proved_shape("g (float[n] x) => () <int64[1] last = {-1}, int64[1] end = {" + end +
                        "}> { y = Slice(x, last, end, last, last) }");
  };
  EXPECT_EQ(shape_until("-9223372036854775807"), "x0");
  EXPECT_EQ(shape_until("-5"), "?");
}

TEST(Proof, PadAddsComputedAmounts) {
  EXPECT_TRUE(are_proved_equal(R"(
      pads = Concat<axis = 0>(size, four)
      padded = Pad(x, pads)
      a = Shape(padded)
      twice = Add(size, size)
      b = Add(twice, four))"));
}

}  // namespace
}  // namespace tare::testing
