// The small rewrites: constants, reshape-targets, no-ops, chains and neutral.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "core/tensor/numbers.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;

/// `nodes` make `t` from x, which is float[n,m,6], and the model's output is made from `t`.
std::string around(const std::string& constants, const std::string& nodes) {
  return fmt::format(
      "g (float[n,m,6] x) => (float[1,?] y, int64[?] shape) <{}> {{ {} y = Flatten<axis = 0>(t) "
      "shape = Shape(t) }}",
      constants, nodes);
}

std::string rewritten(const char* pass, const std::string& constants, const std::string& nodes) {
  const std::string all = operators_after(pass, around(constants, nodes));
  return all.substr(0, all.size() - std::min(all.size(), std::string(" Flatten Shape").size()));
}

TEST(Constants, BecomeInitializersWhereAGraphCanHaveThem) {
  const Snapshot model =
      run_verified(
          parse(
              opset(21) +
              R"(g (int64[5] x) => (int64[5] y) { c = Constant<value_ints = [1, 2, 3, 4, -5]>() t = Add(x, c) y = local.F(t) }
      <domain: "local", opset_import: ["": 21]> F (a) => (r) { k = Constant<value_int = 2>() r = Mul(a, k) })"),
          "constants")
          .model;
  EXPECT_EQ(sketch(*model), "[c] t = Add(x, c); y = F(t)");
  EXPECT_EQ(operators(*model, model->functions()[0].body), "Constant Mul");
}

std::vector<double> reshape_target(const std::string& constants, const std::string& nodes) {
  const Snapshot model = run_verified(parse(around(constants, nodes)), "reshape-targets").model;
  const TensorPtr target =
      stored_tensor(*model, model->node(model->value(value_named(*model, "t")).producer).input(1));
  return target ? read_numbers(*target) : std::vector<double>{};
}

TEST(ReshapeTargets, UseZeroAndMinusOne) {
  EXPECT_THAT(
      reshape_target(
          "int64[2] k = {2, -1}",
          "s = Shape<end = 2>(x) c = Concat<axis = 0>(s, k) t = Reshape<allowzero = 1>(x, c)"),
      ElementsAre(0, 0, 2, 3));
  EXPECT_THAT(
      reshape_target(
          "int64[1] k = {6}",
          "s = Shape<end = 2>(x) p = ReduceProd(s) c = Concat<axis = 0>(p, k) t = Reshape(x, c)"),
      ElementsAre(-1, 6));
}

TEST(ReshapeTargets, StayComputedWhereAnEmptyInputWouldBeAmbiguous) {
  EXPECT_THAT(reshape_target("int64[1] k = {6}",
                             "n = Shape<end = 1>(x) m = Shape<start = 1, end = 2>(x) c = "
                             "Concat<axis = 0>(n, k, m) t = Reshape(x, c)"),
              ElementsAre());
}

TEST(NoOps, Go) {
  EXPECT_EQ(rewritten("no-ops",
                      "int64[3] same = {0, 0, -1}, int64[1] one = {1}, int64[1] zero = {0}, "
                      "int64[1] all = {9223372036854775807}, int64[6] none = {0, 0, 0, 0, 0, 0}",
                      "a = Cast<to = 1>(x) b = Reshape(a, same) c = Transpose<perm = [0, 1, 2]>(b) "
                      "d = Slice(c, zero, all, one) e = Expand(d, one)"
                      " f = Pad(e, none) g = Concat<axis = 1>(f) h = Dropout(g) t = Abs(h)"),
            "Abs");
}

TEST(NoOps, NearMissesStay) {
  EXPECT_EQ(
      rewritten(
          "no-ops",
          "int64[1] last = {-1}, int64[1] least = {-99}, int64[1] two = {2}, int64[1] zero = {0}, "
          "int64[1] some = {100}, int64[6] shift = {0, 0, 1, 0, 0, -1}",
          "a = Slice(x, last, least, two, last) b = Slice(a, zero, some, zero) t = Pad(b, shift)"),
      "Slice Slice Pad");
}

TEST(Chains, OfTransposesJoinOrCancel) {
  EXPECT_EQ(rewritten("chains", "",
                      "a = Transpose<perm = [1, 0, 2]>(x) t = Transpose<perm = [0, 2, 1]>(a)"),
            "Transpose");
  EXPECT_EQ(
      rewritten("chains", "", "a = Transpose(x) b = Transpose<perm = [2, 1, 0]>(a) t = Abs(b)"),
      "Abs");
}

TEST(Chains, OfViewsJoinOrCancel) {
  const std::string axes =
      "int64[1] first = {0}, int64[1] third = {2}, int64[2] rows = {-1, 3}, int64[3] copying = {0, "
      "0, -1}";
  EXPECT_EQ(rewritten("chains", axes,
                      "unsqueezed = Unsqueeze(x, third) t = Unsqueeze(unsqueezed, first)"),
            "Unsqueeze");
  EXPECT_EQ(rewritten("chains", axes, "a = Unsqueeze(x, third) b = Squeeze(a, third) t = Abs(b)"),
            "Abs");
  EXPECT_EQ(rewritten("chains", axes, "a = Unsqueeze(x, first) t = Reshape(a, rows)"), "Reshape");
  EXPECT_EQ(rewritten("chains", axes, "a = Unsqueeze(x, first) t = Reshape(a, copying)"),
            "Unsqueeze Reshape");
}

TEST(Chains, OfSlicesJoin) {
  const std::string bounds =
      "int64[1] one = {1}, int64[1] two = {2}, int64[1] five = {5}, int64[1] last = {-1}";
  const std::string first = "[a_node_with_the_usual_sort_of_name] the_result_of_the_first_slice = ";
  EXPECT_EQ(
      rewritten(
          "chains", bounds,
          first +
              "Slice(x, one, five, one) t = Slice(the_result_of_the_first_slice, two, last, two)"),
      "Slice");
  EXPECT_EQ(
      rewritten(
          "chains", bounds,
          first +
              "Slice(x, one, five, one) t = Slice(the_result_of_the_first_slice, one, five, one)"),
      "Slice");
  EXPECT_EQ(
      rewritten(
          "chains", bounds,
          first +
              "Slice(x, one, last, two) t = Slice(the_result_of_the_first_slice, one, last, two)"),
      "Slice");
  EXPECT_EQ(
      rewritten(
          "chains", bounds,
          first +
              "Slice(x, one, five, one) t = Slice(the_result_of_the_first_slice, one, last, one)"),
      "Slice Slice");
}

TEST(Neutral, ArithmeticGoesUnlessItBroadcasts) {
  const std::string constants =
      "float one = {1}, float[6] zeros = {0, 0, 0, 0, 0, 0}, float[1,1,1,1] deeper = {1}";
  EXPECT_EQ(
      rewritten("neutral", constants,
                "a = Mul(one, x) b = Add(a, zeros) c = Div(b, one) d = Pow(c, one) t = Abs(d)"),
      "Abs");
  EXPECT_EQ(rewritten("neutral", constants, "a = Sub(zeros, x) b = Div(one, a) t = Mul(b, deeper)"),
            "Sub Div Mul");
}

}  // namespace
}  // namespace tare::testing
