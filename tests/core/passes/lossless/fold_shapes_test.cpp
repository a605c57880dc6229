#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "core/tensor/numbers.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;

/// The constant that `result` becomes; its name is long enough for folding to pay.
std::vector<double> folded(const std::string& constants, const std::string& nodes) {
  const std::string input(60, 'x');
  const Snapshot model =
      run_verified(
          parse(fmt::format(
              "g (float[batch,3,5,7] {0}) => (int64[?] result) <{1}> {{ x = Abs({0}) {2} }}", input,
              constants, nodes)),
          "fold-shapes")
          .model;
  const TensorPtr tensor = stored_tensor(*model, value_named(*model, "result"));
  return tensor ? read_numbers(*tensor) : std::vector<double>{-999};
}

TEST(FoldShapes, HonoursStartAndEnd) {
  EXPECT_THAT(folded("",
                     "a = Shape<start = 1, end = -1>(x) b = Shape<start = 3, end = 1>(x) c = "
                     "Shape<start = -1, end = 9>(x) result = Concat<axis = 0>(a, b, c)"),
              ElementsAre(3, 5, 7));
}

TEST(FoldShapes, PicksTheKnownDimensionsOfAPartlyKnownShape) {
  EXPECT_THAT(folded("int64[2] i = {-1, 1}", "s = Shape(x) result = Gather(s, i)"),
              ElementsAre(7, 3));
  EXPECT_THAT(folded("int64[1] a = {-1}, int64[1] b = {0}, int64[1] c = {-2}",
                     "s = Shape(x) result = Slice(s, a, b, b, c)"),
              ElementsAre(7, 3));
  EXPECT_THAT(folded("int64[2] i = {0, 1}", "s = Shape(x) result = Gather(s, i)"),
              ElementsAre(-999));
}

TEST(FoldShapes, ArithmeticFollowsTheRuntime) {
  EXPECT_THAT(folded("int64[2] a = {-7, 7}, int64[2] b = {2, -2}", "result = Div(a, b)"),
              ElementsAre(-3, -3));
  EXPECT_THAT(folded("int64[2] a = {-7, 7}, int64[2] b = {3, -3}", "result = Mod(a, b)"),
              ElementsAre(2, -2));
  EXPECT_THAT(folded("int64[1] a = {4294967295}", "b = Cast<to = 6>(a) result = Cast<to = 7>(b)"),
              ElementsAre(-1));
}

TEST(FoldShapes, ComputesAnUnknownSizeOnce) {
  EXPECT_EQ(operators_after("fold-shapes", R"(g (float[n,4] x) => (int64[2] y) {
      a = Shape<end = 1>(x)  t = Relu(x)  b = Shape<end = 1>(t)  y = Concat<axis = 0>(a, b) })"),
            "Shape Concat");
}

TEST(FoldShapes, TrustsNeitherEqualNamesNorDeclaredSizes) {
  EXPECT_EQ(
      after(
          "fold-shapes",
          "g (float[n] x, float[n] z) => (int64[1] y) { a = Shape(x) b = Shape(z) y = Sub(a, b) }"),
      "a = Shape(x); b = Shape(z); y = Sub(a, b)");
  EXPECT_EQ(after("fold-shapes",
                  "g (float[n] x) => (int64[1] y) <float[1] a_stale_value> { a_stale_value = "
                  "Abs(x) y = Shape(a_stale_value) }"),
            "a_stale_value = Abs(x); y = Shape(a_stale_value)");
}

TEST(FoldShapes, DoesNotRevealWhatWouldStopAModelFromLoading) {
  // Range runs with a one-element list, but its inference refuses one that is a constant.
  const Outcome outcome = run_verified(
      parse(
          R"(g (float[5] the_input_of_the_model) => (int64[?] y) <int64 zero = {0}, int64 one = {1}> {
      s = Shape(the_input_of_the_model)  y = Range(zero, s, one) })"),
      "fold-shapes,fold");
  EXPECT_THAT(skips(outcome),
              ::testing::HasSubstr("s: a later node would then fail shape inference"));
}

TEST(FoldShapes, UsesNoSizeOnWhichInferenceAndTheRuntimeDisagree) {
  const auto after_shape_of = [](const char* call) {
    return operators_after("fold-shapes",
                           opset(17) + fmt::format(R"(g (float[1,1,10,5] x) => (int64[?] y)
        <float[4] odd = {{1, 1, 0.7, 1.3}}, float[4] even = {{1, 1, 2, 0.5}}, int64[0] none = {{}}, float[2,1,10,5] w = {{1}}> {{
          a_value_with_a_long_name = {}  y = Shape(a_value_with_a_long_name) }})",
                                                   call));
  };
  for (const char* call :
       {"Resize(x, \"\", odd)",
        "MaxPool<kernel_shape = [2, 2], strides = [2, 2], pads = [1, 1, 1, 1], ceil_mode = 1>(x)",
        "Squeeze(x, none)", "Einsum<equation = \"a...,a...->a...\">(x, w)"}) {
    EXPECT_THAT(after_shape_of(call), ::testing::EndsWith(" Shape")) << call;
  }
  EXPECT_EQ(after_shape_of("Resize(x, \"\", even)"), "");
  EXPECT_EQ(after_shape_of("Einsum<equation = \"abcd,abcd->abcd\">(x, w)"), "");
  EXPECT_EQ(after_shape_of("MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)"), "");
}

TEST(FoldShapes, ALoopCarriedValueMayChangeItsShape) {
  EXPECT_EQ(
      operators_after("fold-shapes",
                      R"(g (float[1] x) => (float[?] y, int64[?,1] lengths) <int64 trips = {3}> {
      y, lengths = Loop(trips, "", x) <body = b (int64 i, bool go, float[?] carried_from_before) => (bool again, float[?] next, int64[1] length) {
        again = Identity(go)  length = Shape(carried_from_before)  next = Concat<axis = 0>(carried_from_before, x) }> })"),
      "Loop{Identity Shape Concat}");
}

TEST(FoldShapes, AFunctionIsFoldedOnlyAsFarAsAllItsCallsAgree) {
  const Snapshot model =
      run_verified(
          parse(
              opset(21) +
              R"(g (float[2,3] x, float[4,3] z) => (int64[2] a, int64[2] b) { a = local.F(x) b = local.F(z) }
      <domain: "local", opset_import: ["": 21]> F (the_argument_of_the_function) => (r) {
        rows = Shape<end = 1>(the_argument_of_the_function)  columns = Shape<start = 1>(the_argument_of_the_function)
        r = Concat<axis = 0>(rows, columns) })"),
          "fold-shapes")
          .model;
  EXPECT_EQ(operators(*model, model->functions()[0].body), "Constant Shape Concat");
}

}  // namespace
}  // namespace tare::testing
