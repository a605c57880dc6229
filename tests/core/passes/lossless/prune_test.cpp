#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/passes.h"

namespace tare::testing {
namespace {

TEST(Prune, ReachesEveryDepthAndWhatOnlyDeadNodesCaptured) {
  EXPECT_EQ(
      after("prune",
            R"(g (float x, bool c, float unused) => (float y) <float w = {1}, float orphan = {2}> {
      captured = Mul(x, w)  needed = Abs(x)
      y = If(c) <then_branch = t () => (float a) <float inner = {3}> { dead = Add(captured, inner) a = Neg(needed) },
                 else_branch = e () => (float b) { b = Neg(x) }> })"),
      "needed = Abs(x); y = If(c){a = Neg(needed)}{b = Neg(x)}");
}

TEST(Prune, KeepsDefaultsAndNodesWithAnyUsedOutput) {
  EXPECT_EQ(after("prune",
                  "g (float[4] x, float d) => (int64[1] i) <float d = {1}, int64[1] k = {1}> { v, "
                  "i = TopK(x, k) }"),
            "[d, k] v, i = TopK(x, k)");
}

TEST(Prune, RemovesUncalledFunctionsAndUnusedImportsButNotTheDefault) {
  const Snapshot result =
      run_passes(
          parse(opset(21) + R"(g (float x) => (float y) { dead = local.Dead(x) y = local.Outer(x) }
      <domain: "local", opset_import: ["": 21, "com.microsoft": 1]> Dead (a) => (b) { b = com.microsoft.Gelu(a) }
      <domain: "local", opset_import: ["": 21, "local": 1]> Outer (a) => (b) { b = local.Inner(a) }
      <domain: "local", opset_import: ["": 21, "local": 1]> Inner (a) => (b) { idle = Abs(a) b = Neg(a) })"),
          "prune")
          .model;
  ASSERT_EQ(result->functions().size(), 2);
  EXPECT_EQ(sketch(*result, result->functions()[1].body), "b = Neg(a)");
  EXPECT_EQ(result->functions()[1].opsets.size(), 1);
  ASSERT_EQ(result->header().opsets.size(), 2);
  EXPECT_EQ(result->header().opsets[0].key(), "");
}

TEST(Prune, RemovesValueInfosThatDescribeNothing) {
  const Snapshot result = run_passes(parse("g (float x) => (float y) <float gone, float dead, "
                                           "float a> { dead = Abs(x) a = Neg(x) y = Neg(a) }"),
                                     "prune")
                              .model;
  EXPECT_EQ(load_bytes(saved_bytes(result))->graph(main_graph).value_infos->size(), 1);
}

TEST(Prune, KeepsWhatAnnotationsAndTrainingReferTo) {
  const Snapshot model = load_bytes(encode_proto_text(R"(ir_version: 10 opset_import { version: 21 }
      graph { initializer { name: 'scale' data_type: 1 float_data: 1 } initializer { name: 'trained' data_type: 1 float_data: 1 }
        initializer { name: 'idle' data_type: 1 float_data: 2 } input { name: 'x' } output { name: 'x' }
        quantization_annotation { tensor_name: 'x' quant_parameter_tensor_names { key: 'SCALE_TENSOR' value: 'scale' } } }
      training_info { algorithm { node { op_type: 'Neg' input: 'trained' output: 'next' } output { name: 'next' } } })"));
  EXPECT_EQ(sketch(*run_passes(model, "prune,dedup").model), "[scale, trained]");
}

TEST(Prune, AKeptNodeKeepsWhatItNeeds) {
  const Outcome outcome = run_passes(parse("g (float x) => (float y) <float w = {1}> { a = Add(x, "
                                           "w) b = Abs(a) c = Abs(b) y = Neg(x) }"),
                                     "prune", {.keep = {{"b"}}});
  EXPECT_EQ(sketch(*outcome.model), "[w] a = Add(x, w); b = Abs(a); y = Neg(x)");
  EXPECT_EQ(skips(outcome), "b: kept on request\n");
}

TEST(Prune, DoesNotRecurseAlongTheGraph) {
  std::string chain = "v0 = Neg(x)\n";
  for (int i = 1; i < 60'000; ++i) chain += fmt::format("v{} = Add(v{}, x)\n", i, i - 1);
  EXPECT_EQ(run_passes(parse("g (float x) => (float v29999) {" + chain + "}"), "prune").after.nodes,
            30'000);
}

}  // namespace
}  // namespace tare::testing
