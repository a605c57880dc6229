#include "core/onnx/newer_opsets.h"

#include <gmock/gmock.h>

#include "core/shapes/facts.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

Snapshot at_opset(int version, const std::string& graph) {
  return parse(opset(version, 14) + graph);
}

std::string after_at_opset(int version, std::string_view passes, const std::string& graph) {
  return sketch(*run_passes(at_opset(version, graph), passes).model);
}

TEST(NewerOpsets, AChangeCountsFromItsOpsetOn) {
  EXPECT_EQ(schema_fit("ScatterND", 28), SchemaFit::exact);
  EXPECT_EQ(schema_fit("ScatterND", 29), SchemaFit::unknown);
  EXPECT_EQ(schema_fit("Einsum", 29), SchemaFit::compatible);
  EXPECT_EQ(schema_fit("MatMul", newest_known_opset), SchemaFit::exact);
  EXPECT_EQ(schema_fit("MatMul", newest_known_opset + 1), SchemaFit::unknown);
}

TEST(NewerOpsets, TheirIrVersionOpensWithoutAWarning) {
  const std::string graph = "g (float[2] x) => (float[2] y) { y = Relu(x) }";
  EXPECT_THAT(at_opset(29, graph)->origin().warnings, ::testing::IsEmpty());
  EXPECT_THAT(parse(opset(29, 15) + graph)->origin().warnings, ::testing::SizeIs(1));
}

TEST(NewerOpsets, AreOptimizedLikeOlderOnesAsFarAsTheTableGoes) {
  const std::string graph = R"(
    g (float[n,64] x) => (float[n,64] y) <float[64,64] w = {1}, float[64,64] v = {2}> {
      same = Identity(x)
      hidden = MatMul(same, w)
      joined = Concat<axis = 0>(hidden)
      left = Relu(joined)
      right = Relu(joined)
      sum = Add(left, right)
      y = Gemm(sum, v)
    })";
  const std::string untouched = sketch(*at_opset(27, graph));
  for (const char* pass : {"identity", "cse", "no-ops", "fp16", "int8"}) {
    SCOPED_TRACE(pass);
    const std::string expected = after_at_opset(27, pass, graph);
    EXPECT_NE(expected, untouched);
    EXPECT_EQ(after_at_opset(28, pass, graph), expected);
    EXPECT_EQ(after_at_opset(29, pass, graph), expected);
    EXPECT_EQ(after_at_opset(newest_known_opset + 1, pass, graph), untouched);
  }
}

TEST(NewerOpsets, AnOperatorThatChangedIsLeftAlone) {
  const std::string graph = R"(
    g (int64[4] a, int64[4] b) => (int64[4] y) {
      left = Mod(a, b)
      right = Mod(a, b)
      y = Add(left, right)
    })";
  EXPECT_EQ(after_at_opset(27, "cse", graph), "left = Mod(a, b); y = Add(left, left)");
  EXPECT_EQ(after_at_opset(28, "cse", graph), sketch(*at_opset(28, graph)));
}

TEST(NewerOpsets, InferenceAcceptsTheNewInputsOfAnOperator) {
  const std::string graph = R"(
    g (float[2,3,4] x, float[4,5] w, int32[1,1] indices) => (float[?,?,?] y, float[?,?,?] z) {
      product = Gemm(x, w)
      picked = GatherND(x, indices)
      y = Relu(product)
      z = Relu(picked)
    })";
  Progress progress;
  EXPECT_EQ(infer_facts(*at_opset(28, graph), {Trust::proof}, progress).problems.size(), 2);

  const Snapshot model = at_opset(29, graph);
  const Facts facts = infer_facts(*model, {Trust::proof}, progress);
  EXPECT_EQ(facts.problems.size(), 0);
  EXPECT_EQ(facts[value_named(*model, "picked")].fixed_dims(), (Dims{1, 3, 4}));
  EXPECT_EQ(facts[value_named(*model, "product")].element, ElementType::float32);
  EXPECT_NE(facts[value_named(*model, "product")].rank(), 2);
}

}  // namespace
}  // namespace tare::testing
