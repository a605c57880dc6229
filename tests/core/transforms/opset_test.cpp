#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

TEST(Opset, ConvertsEveryNodeWhoseFormChanged) {
  const Snapshot model =
      run_verified(
          parse(
              opset(8, 3) +
              R"(g (float[n,2,4,4] x, float[4] w) => (float[n,?,?] y, int64[n,?,?] i) <float[4] w = {1}> {
      a = Add(x, w)  u = Upsample<scales = [1.0, 1.0, 2.0, 3.0]>(a)  s = Slice<starts = [1], ends = [-1], axes = [3]>(u)
      p = Pad<pads = [0, 0, 1, 0, 0, 0, 0, 1], value = 0.25>(s)  c = Clip<max = 0.5>(p)  d = Dropout<ratio = 0.1>(c)
      m = Softmax<axis = 2>(d)  l, r = Split<axis = 1>(m)  q = Squeeze<axes = [1]>(l)  e = ReduceMean<axes = [1], keepdims = 0>(r)
      t = ReduceSum<axes = [2]>(e)  z = Add(q, t)  y, i = TopK<k = 2>(z) })"),
          "opset")
          .model;
  EXPECT_EQ(operators(*model),
            "Add Resize Slice Pad Clip Dropout Flatten Softmax Shape Reshape Split Squeeze "
            "ReduceMean ReduceSum Add TopK");
  EXPECT_EQ(std::pair(model->ir_version(), *opset_version(*model, main_graph)),
            (std::pair<int64_t, int64_t>(10, 21)));
  EXPECT_EQ(model->graph(main_graph).inputs->size(), 1);
}

TEST(Opset, ReachesFunctionsAndSubgraphsAndKeepsNotes) {
  const Snapshot model =
      run_verified(parse(opset(12, 8) + R"(g (float[1,4] x, bool c) => (float[4] y) {
      y = If(c) <then_branch = t () => (float[4] a) { [named] a = Squeeze<axes = [0]>(x) }, else_branch = e () => (float[4] b) { b = local.F(x) }> }
      <domain: "local", opset_import: ["": 12]> F (p) => (q) { q = ReduceMax<axes = [0], keepdims = 0>(p) })"),
                   "opset", {.options = {{"opset.version", "18"}}})
          .model;
  EXPECT_EQ(model->node(node_named(*model, "named")).inputs.size(), 2);
  EXPECT_EQ(operators(*model, model->functions()[0].body), "Constant ReduceMax");
  EXPECT_EQ(opset_version(*model, model->functions()[0].body), 18);
}

TEST(Opset, StatesTheDomainOfAFunctionAsLaterIrVersionsRequire) {
  const Snapshot model = parse(opset(13, 7) + R"(g (float[2] x) => (float[2] y) { y = Neg(x) }
      <opset_import: ["": 13]> F (p) => (q) { q = Abs(p) })");
  ASSERT_EQ(checker_complaint(model), "");
  const Snapshot raised = run_passes(model, "opset").model;
  EXPECT_EQ(raised->ir_version(), 10);
  EXPECT_EQ(raised->functions().at(0).domain, "");
  EXPECT_EQ(checker_complaint(raised), "");
}

TEST(Opset, RefusesWhatWouldComputeDifferentlyOrNotLoad) {
  for (const char* call :
       {"AveragePool<kernel_shape = [3, 3], ceil_mode = 1, count_include_pad = 1>(x)",
        "ImageScaler<scale = 2.0>(x)", "GlobalLpPool(x)"}) {
    const Snapshot model =
        parse(opset(11, 6) +
              fmt::format("g (float[1,1,6,6] x) => (float[1,1,?,?] y) {{ y = {} }}", call));
    EXPECT_THAT(skips(run_passes(model, "opset", {.options = {{"opset.version", "23"}}})),
                ::testing::HasSubstr("stays as it is"))
        << call;
  }
}

TEST(Opset, ConvertsAllOrNothingAndNeverLowers) {
  const Outcome refused = run_passes(
      parse(
          opset(10, 5) +
          R"(g (float[1,1,4,4] x, float[4] s) => (float[1,?,?] y) { r = Resize(x, s) y = Squeeze<axes = [0]>(r) })"),
      "opset");
  EXPECT_TRUE(refused.steps.empty());
  EXPECT_THAT(skips(refused), ::testing::HasSubstr("r: the opset stays as it is"));
  EXPECT_TRUE(run_passes(parse(opset(23, 11) + "g (float x) => (float y) { y = Neg(x) }"), "opset")
                  .steps.empty());
}

TEST(Opset, OfTwoImportsTheLastCounts) {
  const std::string graph = "g (float[2,3,4] x) => (float[2,3,4] y) { y = Softmax<axis = 1>(x) }";
  // Up to opset 12, Softmax works on all the axes from the given one on.
  EXPECT_EQ(operators_after("opset", R"(<ir_version: 8, opset_import: ["": 17, "": 11]>)" + graph),
            operators_after("opset", opset(11, 8) + graph));
  EXPECT_EQ(operators_after("opset", R"(<ir_version: 8, opset_import: ["": 11, "": 17]>)" + graph),
            "Softmax");
}

}  // namespace
}  // namespace tare::testing
