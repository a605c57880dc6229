#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

std::string two_branches(const std::string& first, const std::string& second,
                         const std::string& outer = "") {
  return "g (float[32] x, bool c) => (float[32] y) " + outer +
         " { y = If(c) <then_branch = t () => (float[32] a) " + first +
         ", else_branch = e () => (float[32] b) " + second + "> }";
}

std::string beam_search(const std::string& encoder, const std::string& decoder,
                        const std::string& outer = "") {
  return opset(21) + "g (float[32] x) => (float[32] y) " + outer +
         " { y = com.microsoft.BeamSearch(x) <encoder = e (float[32] p) => (float[32] a) " +
         encoder + ", decoder = d (float[32] q) => (float[32] b) " + decoder + "> }";
}

TEST(Dedup, MergesInitializersAndConstants) {
  EXPECT_EQ(
      after(
          "dedup",
          R"(g () => (float[2] y) <float[2] a = {1, 2}, float[2] b = {1, 2}, float[2] d = {1, 3}> {
      c = Constant<value_floats = [1.0, 2.0]>()  y = Sum(a, b, c, d) })"),
      "[a, d] y = Sum(a, a, a, d)");
}

TEST(Dedup, MovesAWeightOfSiblingsToTheirParent) {
  EXPECT_EQ(
      after("dedup", two_branches("<float[32,32] v = {1}> { a = MatMul(x, v) }",
                                  "{ w = Constant<value = float[32,32] {1}>() b = MatMul(x, w) }")),
      "[v] y = If(c){a = MatMul(x, v)}{b = MatMul(x, v)}");
}

TEST(Dedup, AMovedWeightGetsANameThatIsFreeInEveryScope) {
  EXPECT_EQ(after("dedup", two_branches("<float[32,32] v = {1}> { a = MatMul(x, v) }",
                                        "<float[32,32] w = {1}> { v = MatMul(x, w) b = Neg(v) }")),
            "[v_1] y = If(c){a = MatMul(x, v_1)}{v = MatMul(x, v_1); b = Neg(v)}");
}

TEST(Dedup, AnOuterWeightIsNotHiddenByAnInnerName) {
  EXPECT_EQ(
      after("dedup",
            R"(g (float[32] x, bool c) => (float[32] y) <float[32,32] w = {1}> { h = MatMul(x, w)
      y = If(c) <then_branch = t () => (float[32] a) <float[32,32] v = {1}, float[32,32] w = {2}> { p = MatMul(h, v) a = MatMul(p, w) },
                 else_branch = e () => (float[32] b) { b = Neg(h) }> })"),
      "[w_1] h = MatMul(x, w_1); y = If(c){[w] p = MatMul(h, w_1); a = MatMul(p, w)}{b = Neg(h)}");
}

TEST(Dedup, RenamesNoOuterWeightThatOneBranchHidesAndTheOtherReads) {
  const Snapshot model = parse(two_branches(
      "<float[32,32] v = {1}, float[32,32] w = {2}> { t = MatMul(x, v) a = MatMul(t, w) }",
      "{ b = MatMul(x, w) }", "<float[32,32] w = {1}>"));
  const Outcome outcome = run_passes(model, "dedup");
  EXPECT_EQ(outcome.model, model);
  EXPECT_THAT(skips(outcome), HasSubstr("ONNX Runtime may take either"));
}

TEST(Dedup, SmallTensorsStayInTheirGraph) {
  const Outcome outcome = run_passes(parse(two_branches("<float[32] v = {1}> { a = Add(x, v) }",
                                                        "<float[32] w = {1}> { b = Add(x, w) }")),
                                     "dedup");
  EXPECT_EQ(sketch(*outcome.model), "y = If(c){[v] a = Add(x, v)}{[w] b = Add(x, w)}");
  EXPECT_THAT(skips(outcome), HasSubstr("w: small tensors stay"));
}

TEST(Dedup, AnOutputIsStillProducedInItsGraph) {
  EXPECT_EQ(
      after(
          "dedup",
          R"(g (bool c) => (float[512] y) { y = If(c) <then_branch = t () => (float[512] a) <float[512] a = {1}> {},
      else_branch = e () => (float[512] b) <float[512] b = {1}> {}> })"),
      "[a_1] y = If(c){a = Identity(a_1)}{b = Identity(a_1)}");
}

TEST(Dedup, LeavesDefaultsThatCallersMayOverride) {
  const std::string graph =
      "g (float[32] a, float[32] b) => (float[32] y) <float[32] a = {1}, float[32] b = {1}> { y = "
      "Add(a, b) }";
  EXPECT_EQ(after("dedup", opset(9, 4) + graph), "[a, b] y = Add(a, b)");
  const Snapshot old = run_passes(parse(opset(8, 3) + graph), "dedup").model;
  EXPECT_EQ(sketch(*old), "[a] y = Add(a, a)");
  EXPECT_EQ(old->graph(main_graph).inputs->size(), 1);
}

TEST(Dedup, KeepsByNameOrById) {
  const Snapshot model = parse(
      "g () => (float[32] y) <float[32] a = {1}, float[32] b = {1}, float[32] c = {1}> { y = "
      "Sum(a, b, c) }");
  EXPECT_EQ(sketch(*run_passes(model, "dedup", {.keep = {.globs = {"a*"}}}).model),
            "[a, b] y = Sum(a, b, b)");
  const Outcome by_id =
      run_passes(model, "dedup", {.keep = {.values = {value_named(*model, "c")}}});
  EXPECT_EQ(sketch(*by_id.model), "[a, c] y = Sum(a, a, c)");
  EXPECT_EQ(skips(by_id), "c: kept on request\n");
}

TEST(Dedup, KeepsTheMostCompactEncoding) {
  std::string list;
  for (int i = 0; i < 100; ++i) list += " int32_data: -1";
  const Snapshot model = load_bytes(
      encode_proto_text("ir_version: 10 opset_import { version: 21 } graph { node { op_type: 'Add' "
                        "input: ['a', 'b'] output: 'y' } output { name: 'y' }"
                        " initializer { name: 'a' data_type: 3 dims: 100" +
                        list + " } initializer { name: 'b' data_type: 3 dims: 100 raw_data: '" +
                        std::string(100, '\xff') + "' } }"));
  EXPECT_LT(run_passes(model, "dedup").after.file_bytes, 200);
}

TEST(Dedup, InsideAFunctionAMovedWeightIsAConstantNode) {
  const Snapshot result =
      run_passes(
          parse(
              opset(21) +
              R"(g (float[32] x, bool c) => (float[32] y) <float[32,32] u = {1}> { t = MatMul(x, u) y = local.F(t, c) }
      <domain: "local", opset_import: ["": 21]> F (p, q) => (r) {
        r = If(q) <then_branch = t () => (float[32] a) <float[32,32] v = {1}> { a = MatMul(p, v) },
                   else_branch = e () => (float[32] b) <float[32,32] w = {1}> { b = MatMul(p, w) }> })"),
          "dedup")
          .model;
  EXPECT_EQ(sketch(*result), "[u] t = MatMul(x, u); y = F(t, c)");
  EXPECT_EQ(sketch(*result, result->functions()[0].body),
            "v = Constant(); r = If(q){a = MatMul(p, v)}{b = MatMul(p, v)}");
}

TEST(Dedup, BeamSearchSubgraphsDeclareWhatMovedOut) {
  const Snapshot result =
      run_passes(parse(beam_search("<float[32,32] v = {1}> { a = MatMul(p, v) }",
                                   "<float[32,32] w = {1}> { b = MatMul(q, w) }")),
                 "dedup")
          .model;
  EXPECT_EQ(sketch(*result), "[v] y = BeamSearch(x){a = MatMul(p, v)}{b = MatMul(q, v)}");
  for (const GraphId graph : result->node(result->nodes(main_graph)[0]).subgraphs()) {
    const ValueInfo& info = result->graph(graph).value_infos->back();
    EXPECT_EQ(result->value(info.value).name + " " + describe(*info.type), "v float32 32×32");
  }
}

TEST(Dedup, BeamSearchSubgraphsCaptureTheSameValues) {
  const Outcome outcome =
      run_passes(parse(opset(21) +
                       R"(g (float[32] x) => (float[32] y) <float[32,32] u = {1}> { t = MatMul(x, u)
      y = com.microsoft.BeamSearch(t) <encoder = e (float[32] p) => (float[32] a) { a = Neg(p) },
          decoder = d (float[32] q) => (float[32] b) <float[32,32] v = {1}, float[32,32] w = {1}> { s = MatMul(q, v) b = MatMul(s, w) }> })"),
                 "dedup");
  EXPECT_EQ(sketch(*outcome.model),
            "[u] t = MatMul(x, u); y = BeamSearch(t){a = Neg(p)}{[v] s = MatMul(q, v); b = "
            "MatMul(s, v)}");
  EXPECT_THAT(skips(outcome), HasSubstr("same outer values"));
  EXPECT_EQ(
      after("prune,identity", beam_search("{ a = Add(p, u) }", "{ dead = Identity(u) b = Neg(q) }",
                                          "<float[32] u = {1}>")),
      "[u] y = BeamSearch(x){a = Add(p, u)}{dead = Identity(u); b = Neg(q)}");
}

}  // namespace
}  // namespace tare::testing
