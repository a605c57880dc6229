#include "core/analysis/cost/cost.h"

#include <gmock/gmock.h>

#include "tests/support/passes.h"

namespace tare::testing {
namespace {

CostEstimate cost_of(const Snapshot& model, const InputSizes& sizes = {}) {
  Progress progress;
  return estimate_cost(*model, sizes, progress);
}

TEST(Cost, FollowsTheChosenSizesAndFreesValuesAfterTheirLastReader) {
  const CostEstimate cost = cost_of(
      parse(
          R"(g (float[batch,8] x) => (float[batch,4] y) <float[8,16] a = {1}, float[16,4] b = {2}> {
      h = MatMul(x, a)  r = Relu(h)  y = MatMul(r, b) })"),
      {{"batch", 10}});
  EXPECT_EQ(cost.total.parameters, 192);
  EXPECT_EQ(cost.total.multiply_adds, 10 * 192);
  EXPECT_EQ(cost.weight_bytes, 4 * 192);
  std::vector<uint64_t> live;
  live.reserve(cost.steps.size());
  for (const MemoryStep& step : cost.steps) live.push_back(step.live_bytes / 40);
  EXPECT_THAT(live, ::testing::ElementsAre(8 + 16, 8 + 16 + 16, 8 + 16 + 4));
  EXPECT_EQ(cost.peak_activation_bytes, 40 * 40);
  EXPECT_THAT(cost.unknowns, ::testing::IsEmpty());
  EXPECT_FALSE(cost.is_lower_bound());
}

TEST(Cost, CountsConvolutionsAndTheDearerBranch) {
  const CostEstimate cost =
      cost_of(parse(R"(g (float[1,3,8,8] x, bool c) => (float[1,?,?,?] y) <float[4,3,3,3] w = {1}> {
      y = If(c) <then_branch = t () => (float[1,4,6,6] a) { a = Conv(x, w) },
                 else_branch = e () => (float[1,4,3,3] b) { b = Conv<strides = [2, 2]>(x, w) }> })"));
  EXPECT_EQ(cost.total.multiply_adds, 4 * 6 * 6 * 27);
}

TEST(Cost, CountsEachLetterOfAnEinsumOnce) {
  const auto work = [](const std::string& node) {
    return cost_of(parse("g (float[2,3] a, float[3,5] b, float s) => (float[?,?] y) { y = " + node +
                         " }"))
        .total.multiply_adds;
  };
  EXPECT_EQ(work(R"(Einsum<equation = "ik, kj -> ji">(a, b))"), 30);
  EXPECT_EQ(work(R"(Einsum<equation = "ik,kj">(a, b))"), 30);
  EXPECT_EQ(work(R"(Einsum<equation = "ik,->ik">(a, s))"), 6);
}

TEST(Cost, ATiedWeightSavesNoMemory) {
  const Snapshot model = parse(
      R"(g (int64[1] i) => (float[1,64] y) <float[64,32] table = {1}, float[32,64] head = {-1}> {
      h = Gather(table, i)  y = MatMul(h, head) })");
  EXPECT_EQ(cost_of(run_passes(model, "tie").model).weight_bytes, cost_of(model).weight_bytes);
}

TEST(Cost, SaysWhatItDoesNotKnow) {
  const CostEstimate cost = cost_of(parse(
      opset(21) + "g (float[?] x) => (float[1] y) { a = NonZero(x)  y = com.microsoft.Odd(a) }"));
  EXPECT_EQ(cost.sizes, (InputSizes{{"x[0]", 16}}));
  EXPECT_THAT(cost.unknowns,
              ::testing::ElementsAre(::testing::HasSubstr("1 value"), ::testing::HasSubstr("Odd")));
  EXPECT_TRUE(cost.total.lacks_multiply_adds);
}

TEST(Cost, WorkOnALengthThatTheDataChoosesIsUnknownAndSumsAreLowerBounds) {
  const Snapshot model = parse(R"(
    g (float[4,8] x, bool[4] chosen) => (float[?,8] y) <float[8,8] w = {1}> {
      ["/encoder/MatMul"] encoded = MatMul(x, w)
      ["/encoder/Relu"] positive = Relu(encoded)
      ["/decoder/Compress"] rows = Compress<axis = 0>(positive, chosen)
      ["/decoder/MatMul"] y = MatMul(rows, w)
    })");
  const CostEstimate estimate = cost_of(model);
  const auto work = [](const Cost& cost) {
    return format_estimate(cost.multiply_adds, cost.lacks_multiply_adds, format_quantity);
  };
  const Layers layers(*model);
  const std::vector<Cost> by_layer = layer_costs(layers, estimate);
  EXPECT_EQ(work(by_layer[layers.of(node_named(*model, "/encoder/MatMul")).index]), "256");
  EXPECT_EQ(work(by_layer[layers.of(node_named(*model, "/decoder/MatMul")).index]), "unknown");
  EXPECT_EQ(work(estimate.nodes[node_named(*model, "/decoder/Compress").index]), "0");
  EXPECT_EQ(work(estimate.total), "at least 256");
  EXPECT_TRUE(estimate.lacks_peak_bytes);
  EXPECT_FALSE(estimate.lacks_weight_bytes);
}

TEST(Cost, OneRunOfALoopIsALowerBound) {
  const CostEstimate cost = cost_of(parse(R"(
    g (float[1,8] x, int64 turns) => (float[1,8] y) <float[8,8] w = {1}> {
      y = Loop(turns, , x) <body = b (int64 i, bool go, float[1,8] state) => (bool on, float[1,8] next) {
        on = Identity(go)
        next = MatMul(state, w)
      }>
    })"));
  EXPECT_EQ(cost.total.multiply_adds, 64);
  EXPECT_TRUE(cost.total.lacks_multiply_adds);
}

TEST(Cost, ABranchOfUnknownCostMayBeTheCostlier) {
  const CostEstimate cost = cost_of(parse(opset(21) + R"(
    g (float[1,8] x, bool c) => (float[1,8] y) <float[8,8] w = {1}> {
      y = If(c) <
        then_branch = known () => (float[1,8] a) { a = MatMul(x, w) },
        else_branch = custom () => (float[1,8] b) { b = com.microsoft.FusedMatMul(x, w) }>
    })"));
  EXPECT_EQ(cost.total.multiply_adds, 64);
  EXPECT_TRUE(cost.total.lacks_multiply_adds);
}

}  // namespace
}  // namespace tare::testing
