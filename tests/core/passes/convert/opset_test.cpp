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
            "Add Resize Slice Pad Clip Dropout Flatten Softmax Shape Reshape "
            "Shape Gather Div Expand Split Squeeze ReduceMean ReduceSum Add TopK");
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

/// Raises the opset, and expects the same outputs at these sizes. Returns the operators.
std::string raised_at(const std::string& text, int target, const InputSizes& sizes = {}) {
  const Snapshot model = parse(text);
  const Outcome outcome =
      run_passes(model, "opset", {.options = {{"opset.version", std::to_string(target)}}});
  EXPECT_EQ(opset_version(*outcome.model, main_graph), target) << skips(outcome);
  Progress progress;
  const Verification verification =
      verify(model, outcome, {{.inputs = {.sizes = sizes}}}, progress);
  // Empty outputs are no evidence in general, but here they are the point.
  const bool is_empty =
      std::ranges::any_of(sizes, [](const auto& size) { return size.second == 0; });
  EXPECT_TRUE(verification.verdict == Verification::Verdict::passed ||
              (is_empty && verification.reason.find("constant or empty") != std::string::npos))
      << summarize(verification) << text;
  return operators(*outcome.model);
}

bool stays_below(int target, const std::string& text) {
  const Outcome outcome =
      run_passes(parse(text), "opset", {.options = {{"opset.version", std::to_string(target)}}});
  return outcome.steps.empty() && skips(outcome).find("stays as it is") != std::string::npos;
}

TEST(Opset, SoftmaxAndItsKinStillTakeEmptyInputs) {
  for (const char* call : {"Softmax<axis = 2>", "LogSoftmax<axis = 0>", "Hardmax<axis = -2>"}) {
    const std::string text =
        opset(11, 7) + fmt::format(R"(g (float[a,b,c,2] x) => (float[a,b,c,2] y, int64[4] size) {{
          y = {}(x)
          size = Shape(y) }})",
                                   call);
    raised_at(text, 13, {{"a", 3}, {"b", 2}, {"c", 4}});
    raised_at(text, 13, {{"a", 3}, {"b", 0}, {"c", 4}});
    raised_at(text, 13, {{"a", 0}, {"b", 2}, {"c", 0}});
    raised_at(text, 14, {{"a", 3}, {"b", 2}, {"c", 0}});
  }
  EXPECT_EQ(raised_at(opset(11, 7) + R"(g (float[a,3,2] x) => (float[a,3,2] y, int64 count) {
          y = Softmax(x)
          count = Size(y) })",
                      13, {{"a", 0}}),
            "Flatten Softmax Shape Reshape Size");
}

TEST(Opset, SplitStillTakesAnEmptyAxis) {
  const std::string text = opset(13, 7) +
                           R"(g (float[3,n] x) => (float[3,?] y, float[3,?] z, int64[2] size) {
      y, z = Split<axis = -1>(x)
      size = Shape(z) })";
  raised_at(text, 18, {{"n", 0}});
  raised_at(text, 18, {{"n", 6}});
}

TEST(Opset, PoolingIsRaisedOnlyWhereItsWindowsStayTheSame) {
  const auto pool = [](const char* nodes) {
    return opset(13, 7) + fmt::format(R"(g (float[1,1,7,7] x) => (float[1,1,?,?] y)
        <int64[8] around = {{0, 0, 1, 1, 0, 0, 1, 1}}> {{ {} }})",
                                      nodes);
  };
  for (const char* nodes : {
           "y = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1>(x)",
           "y = AveragePool<kernel_shape = [2, 2], pads = [0, 0, 1, 1]>(x)",
           "y = MaxPool<kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1>(x)",
       }) {
    raised_at(pool(nodes), 22);
  }
  for (const char* nodes : {
           "y = AveragePool<kernel_shape = [2, 2], pads = [0, 0, 1, 1], count_include_pad = 1>(x)",
           "y = AveragePool<kernel_shape = [3, 3], pads = [1, 0, 1, 0], count_include_pad = 1>(x)",
           "y = AveragePool<kernel_shape = [2, 2], auto_pad = \"SAME_UPPER\", count_include_pad = "
           "1>(x)",
           "y = AveragePool<kernel_shape = [8, 8], strides = [2, 2], count_include_pad = 1>(x)",
           "q = Pad(x, around) p = Identity(q) y = AveragePool<kernel_shape = [2, 2], strides = "
           "[2, 2], ceil_mode "
           "= 1>(p)",
       }) {
    EXPECT_TRUE(stays_below(19, pool(nodes))) << nodes;
  }
  EXPECT_TRUE(stays_below(
      22, pool("y = MaxPool<kernel_shape = [2, 2], strides = [4, 4], ceil_mode = 1>(x)")));
}

TEST(Opset, StaysWhereAResultWouldChangeInACorner) {
  EXPECT_TRUE(stays_below(
      12, opset(11, 7) + "g (float[2] x) => (float[2] y, bool[2] mask) { y, mask = Dropout(x) }"));
  EXPECT_TRUE(stays_below(
      24,
      opset(21) +
          "g (float[2] x) => (float[2] y) { small = Cast<to = 18>(x) y = Cast<to = 1>(small) }"));
  EXPECT_TRUE(stays_below(
      25, opset(23, 11) + "g (float[1,1,2,4] x) => (float[1,1,2,4] y) { y = Attention(x, x, x) }"));
}

TEST(Opset, SignedValuesAreNotDequantizedBeforeALayoutChange) {
  const auto model = [](const char* source, const char* rest) {
    return opset(20) + fmt::format(R"(g (int8[2,3] stored, float[2,3] x) => (float[?,?] y)
        <float scale = {{0.1}}, int8 zero = {{3}}> {{
      signed = {}
      real = DequantizeLinear(signed, scale, zero)
      {} }})",
                                   source, rest);
  };
  EXPECT_EQ(raised_at(model("Identity(stored)", "y = Transpose(real)"), 21),
            "Identity Cast Cast Sub Mul Transpose");
  EXPECT_EQ(raised_at(model("Identity(stored)", "y = Relu(real)"), 21),
            "Identity DequantizeLinear Relu");
  const char* quantized = "QuantizeLinear(x, scale, zero)";
  EXPECT_TRUE(stays_below(21, model(quantized, R"(one = Constant<value_float = 1.0>()
      same = Mul(one, real)
      y = Transpose(same))")));
  EXPECT_EQ(raised_at(model(quantized, R"(turned = Transpose(real)
      again = QuantizeLinear(turned, scale, zero)
      y = DequantizeLinear(again, scale, zero))"),
                      21),
            "QuantizeLinear DequantizeLinear Transpose QuantizeLinear DequantizeLinear");
}

TEST(Opset, ConvertsAllOrNothing) {
  const Outcome refused = run_passes(
      parse(
          opset(10, 5) +
          R"(g (float[1,1,4,4] x, float[4] s) => (float[1,?,?] y) { r = Resize(x, s) y = Squeeze<axes = [0]>(r) })"),
      "opset");
  EXPECT_TRUE(refused.steps.empty());
  EXPECT_THAT(skips(refused), ::testing::HasSubstr("r: the opset stays as it is"));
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
