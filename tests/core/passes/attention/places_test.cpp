// Where blocks are, who else needs them, and what the model says afterwards.

#include <fmt/format.h>

#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/shapes/types.h"
#include "tests/core/passes/attention/blocks.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

TEST_P(AttentionTest, LeavesWhatIsNeededElsewhere) {
  EXPECT_EQ(fuse({.outputs = ", float[b,4,s,s] weights"}), "its probabilities are an output");
  EXPECT_EQ(fuse({.outputs = ", float[b,4,s,s] scaled"}), "its scores are an output");
  EXPECT_EQ(fuse({.outputs = ", float[b,1,s,s] mean",
                  .softmax = "weights = Softmax(masked)  mean = ReduceMean(weights, l1)"}),
            "its probabilities are needed elsewhere");
  EXPECT_EQ(fuse({.outputs = ", float[b,4,s,8] mixed, float[b,4,s,8] q, float[b,4,8,s] kt"}),
            unmasked);
}

TEST_P(AttentionTest, KeepsWhatIsKept) {
  recipe.keep.globs = {"raw"};
  EXPECT_EQ(fuse(Parts{}), "kept on request");
  recipe.keep.globs = {"turned", "q"};
  EXPECT_EQ(fuse(Parts{}), unmasked);
  for (const char* name : {"turned", "q"})
    EXPECT_EQ(fused->node(fused->value(value_named(*fused, name)).producer).op_type, "Transpose");
}

TEST_P(AttentionTest, SaysWhenTheModelNeedsOnnxRuntime) {
  const Outcome outcome = run_passes(parse(Parts{}.text(GetParam())), "attention");
  EXPECT_EQ(opset_version(*outcome.model, main_graph, "com.microsoft").has_value(), !is_standard());
  if (is_standard()) {
    EXPECT_THAT(outcome.passes[0].notes, ::testing::IsEmpty());
  } else {
    EXPECT_THAT(outcome.passes[0].notes, ::testing::ElementsAre(HasSubstr("needs ONNX Runtime")));
  }
}

TEST_P(AttentionTest, LeavesShapesKnown) {
  fuse(Parts{});
  Progress progress;
  EXPECT_EQ(describe(infer_types(*fused, progress, {Trust::names}).of(value_named(*fused, "y"))),
            "float32 b×s×32");
}

TEST_P(AttentionTest, FusesInBranches) {
  const Parts other{.mask = "masked = Add(scaled, extra)"};
  EXPECT_EQ(fuse_text(fmt::format(
                R"({} g (float[b,s,32] x, float[s] extra, bool which) => (float[b,s,32] z) {} {{
      z = If(which) <then_branch = t () => (float[b,s,32] y) {}, else_branch = e () => (float[b,s,32] y) {}> }})",
                opset(GetParam()), Parts::constants(), Parts{}.nodes(), other.nodes())),
            fmt::format("{}; {}", unmasked, additive));
}

TEST_P(AttentionTest, FusesInFunctionsAndTakesMatrices) {
  EXPECT_EQ(fuse_text(fmt::format(R"(<ir_version: 10, opset_import: ["": {0}, "local": 1]>
      g (float[s,8] x, float[frames,8] c) => (float[s,8] y) {{ y = local.Attend(x, c) }}
      <domain: "local", opset_import: ["": {0}]> Attend (q, k) => (r) {{
        kt = Transpose(k)  raw = MatMul(q, kt)  weights = Softmax(raw)  r = MatMul(weights, k) }})",
                                  GetParam())),
            "1 head of size 8, no mask");
}

TEST_P(AttentionTest, LayersShareOneBias) {
  const auto layer = [](const char* from, const char* to) {
    return fmt::format(
        " {1}_t = Transpose<perm = [0, 1, 3, 2]>({0})  {1}_raw = MatMul({0}, {1}_t)"
        " {1}_sum = Add({1}_raw, extra)  {1}_w = Softmax({1}_sum)  {1}_mix = MatMul({1}_w, {0})"
        " {1} = Add(x, {1}_mix) ",
        from, to);
  };
  fuse_text(opset(GetParam()) +
            "g (float[b,4,s,8] x, float[b,1,1,s] extra) => (float[b,4,s,8] y) {" + layer("x", "h") +
            layer("h", "y") + "}");
  const std::string left = remaining();
  EXPECT_THAT(left, HasSubstr("Expand"));
  EXPECT_EQ(left.find("Expand"), left.rfind("Expand"));
}

TEST(Attention, SearchSubgraphsGoOnCapturingTheSameValues) {
  const std::string body = "(float[b,3,32] x) => (float[b,3,32] y) " + Parts::constants() +
                           Parts{.mask = "masked = Where(table, scaled, lowest)"}.nodes();
  const Outcome outcome = run_passes(
      parse(fmt::format(
          R"({} g (float[1] a) => (float[1] z) <bool[3,3] table = {{1,0,0, 1,1,0, 1,1,1}}> {{
          z = com.microsoft.BeamSearch(a) <encoder = e {}, decoder = d (float[3,3] c) => (float[3,3] r) {{
            r = Where(table, c, c) }}> }})",
          opset(18), body)),
      "attention");
  EXPECT_EQ(attention_report(outcome), additive);
  const Model& model = *outcome.model;
  for (const GraphId graph : model.node(model.nodes(main_graph)[0]).subgraphs())
    EXPECT_EQ(captured_values(model, graph), std::vector{value_named(model, "table")});
}

TEST(Attention, LeavesTypesThatRuntimesLack) {
  EXPECT_EQ(attention_report(run_passes(parse(R"(g (double[2,3,8] x) => (double[2,3,8] y) {
      t = Transpose<perm = [0, 2, 1]>(x)  raw = MatMul(x, t)  w = Softmax(raw)  y = MatMul(w, x) })"),
                                        "attention")),
            "runtimes have no fused attention for float64");
}

TEST(Attention, ReadsSoftmaxByItsOpset) {
  const auto with_axis = [](const char* axis) {
    return attention_report(
        run_verified(parse(opset(11) + fmt::format(R"(g (float[2,3,8] x) => (float[2,3,8] y) {{
            t = Transpose<perm = [0, 2, 1]>(x)  raw = MatMul(x, t)  w = Softmax{}(raw)  y = MatMul(w, x) }})",
                                                   axis)),
                     "attention"));
  };
  EXPECT_EQ(with_axis(""), "it does not normalize over the keys");
  EXPECT_EQ(with_axis("<axis = 2>"), "1 head of size 8, no mask");
}

}  // namespace
}  // namespace tare::testing
