#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/commands/choices.h"
#include "core/commands/optimize.h"
#include "core/ir/queries.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

Recipe lowering_to(int version) {
  return {.options = {{"opset.version", std::to_string(version)}}};
}

/// A model at opset 24 whose nodes compute `y` from `x`, with constants that they may read.
Snapshot newer_model(std::string_view nodes, std::string_view result = "float[?,?,?]") {
  return parse(opset(24, 12) + fmt::format(R"(g (float[n,5,4] x, int64[1] given) => ({} y)
      <int64[1] last = {{-1}}, int64[1] one = {{1}}, int64[1] three = {{3}}, int64[2] pads = {{1, 2}},
       int64 back = {{-2}}, float[4] gain = {{1}}, float[4] bias = {{2}}, float half = {{0.5}},
       float[3] twice = {{1.0, 2.0, 2.0}}, int64[3] same = {{-1, 5, 4}}> {{ {} }})",
                                           result, nodes));
}

TEST(OpsetLowering, KeepsTheOutputsDownToEachOpset) {
  const std::vector<std::pair<int, const char*>> cases{
      {9, "y = LayerNormalization<epsilon = 0.1>(x, gain, bias)"},
      {9, "y = RMSNormalization<axis = 1>(x, gain)"},
      {9, "y = Gelu(x)"},
      {9, R"(y = Gelu<approximate = "tanh">(x))"},
      {9, "y = Mish(x)"},
      {9, "y = Swish<alpha = 2.0>(x)"},
      {9, "y = HardSwish(x)"},
      {9, "y = Softmax(x)"},
      {9, "y = LogSoftmax<axis = 1>(x)"},
      {9, "y = ReduceMax(x, last)"},
      {9, "y = ReduceSum<noop_with_empty_axes = 1>(x, one)"},
      {9, "y = Clip(x, , half)"},
      {9, "y = Pad(x, pads, half, last)"},
      {9, "y = Slice(x, one, three, last, one)"},
      {9, "y = Dropout(x, half)"},
      {9, "y = Reshape<allowzero = 1>(x, same)"},
      {9, "first, y = Split<axis = 1, num_outputs = 2>(x)"},
      {9, "y, places = TopK(x, three)"},
      {9,
       R"(y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(x, , twice))"},
      {9, R"(row = Gather<axis = 1>(x, back)
             y = Unsqueeze(row, last))"},
      {9, R"(sizes = Shape<start = -1>(x)
             size = CastLike(sizes, x)
             y = Div(x, size))"},
      {11, R"(two = Constant<value_float = 0.25>()
              is_large = GreaterOrEqual(x, two)
              y = Where(is_large, x, half))"},
      {11, "y = Pow(x, three)"},
      {11, "y = ReduceMax<noop_with_empty_axes = 1>(x)"},
      {11, "y = ReduceSum<noop_with_empty_axes = 1>(x)"},
      {13, "y = Resize<axes = [2, 0, 1]>(x, , twice)"},
      {13, "y = Resize<axes = [0]>(x, , , three)"},
      {13, R"(levels = QuantizeLinear<output_dtype = 3>(x, half)
              y = Cast<to = 1>(levels))"},
      {11, "y = Trilu(x, one)"},
      {11, "y = Trilu<upper = 0>(x)"},
      {13, "y, rest = Split<num_outputs = 2>(x)"},
  };
  for (const auto& [version, nodes] : cases) {
    SCOPED_TRACE(nodes);
    const Outcome outcome = run_verified(newer_model(nodes), "opset", lowering_to(version));
    EXPECT_EQ(opset_version(*outcome.model, main_graph), version) << skips(outcome);
  }
}

TEST(OpsetLowering, NamesWhatItCannotConvertAndChangesNothing) {
  const std::vector<std::tuple<int, const char*, const char*>> cases{
      {17, "y = ReduceMax(x, given)", "its input axes is not constant"},
      {18, R"(y = Pad<mode = "wrap">(x, pads, , last))", "no mode \"wrap\""},
      {17, "y = Resize<antialias = 1, mode = \"linear\">(x, , twice)", "no attribute antialias"},
      {10, "y = Resize(x, , twice)", "maps coordinates"},
      {10, "y = Round(x)", "has no Round"},
      {12, "y, rest = Split<num_outputs = 2>(x)", "--shape"},
      {9, "y = Slice(x, one, three, one, three)", "it has steps"},
      {16, "y, mean = LayerNormalization(x, gain)\n z = Neg(mean)", "another of its outputs"},
  };
  for (const auto& [version, nodes, reason] : cases) {
    const Outcome outcome = run_passes(newer_model(nodes), "opset", lowering_to(version));
    EXPECT_TRUE(outcome.steps.empty()) << nodes;
    EXPECT_THAT(skips(outcome), ::testing::StartsWith("y: "));
    EXPECT_THAT(skips(outcome), ::testing::HasSubstr(reason));
  }
  EXPECT_THAT(
      skips(run_passes(newer_model("y = Relu(given)", "int64[1]"), "opset", lowering_to(13))),
      ::testing::HasSubstr("does not fit the older operator"));
}

TEST(OpsetLowering, ReachesBranchesAndFunctionsAndLowersTheIrVersion) {
  const Snapshot model = parse(opset(20, 10) + R"(g (float[2,4] x, bool c) => (float[2,4] y) {
    y = If(c) <then_branch = t () => (float[2,4] a) { a = Gelu(x) },
               else_branch = e () => (float[2,4] b) { b = local.F(x) }>
  }
  <domain: "local", opset_import: ["": 20]> F (p) => (q) { q = Softmax<axis = 0>(p) })");
  const Snapshot lowered = run_verified(model, "opset", lowering_to(12)).model;
  EXPECT_EQ(operators(*lowered, lowered->functions()[0].body), "Transpose Softmax Transpose");
  EXPECT_EQ(opset_version(*lowered, lowered->functions()[0].body), 12);
  EXPECT_EQ(lowered->ir_version(), 8);
  EXPECT_EQ(run_passes(model, "inline,opset", lowering_to(12)).model->ir_version(), 7);
}

TEST(OpsetLowering, ARefusalStopsTheSave) {
  const TempFolder folder;
  Progress progress;
  const commands::OptimizeResult result = run(
      commands::OptimizeRequest{.history = History(newer_model("[rounding] y = Round(x)")),
                                .recipe = commands::make_recipe({.passes = {.with = {"opset"}},
                                                                 .options = {"opset.version=10"}}),
                                .destination = folder / "out.onnx"},
      progress);
  EXPECT_THAT(result.save.failure, ::testing::HasSubstr("\"rounding\": Round cannot be lowered"));
  EXPECT_TRUE(folder.names().empty());
}

}  // namespace
}  // namespace tare::testing
