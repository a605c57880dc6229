// The presets that are not lossy leave the structure by which runtimes choose integer kernels.

#include <gmock/gmock.h>

#include "core/pipeline/registry.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

std::string smallest(const std::string& text) {
  std::vector<const Pass*> passes = find_preset("smallest").passes;
  std::erase(passes, &find_pass("shorten-names"));
  return sketch(*run_verified(parse(text), "", {passes}).model);
}

TEST(QuantizedGraphs, EachReaderKeepsItsOwnPair) {
  const std::string text = R"(g (float[4] x) => (float[4] y) <float s = {0.03}, uint8 z = {128}> {
      q1 = QuantizeLinear(x, s, z)
      d1 = DequantizeLinear(q1, s, z)
      q2 = QuantizeLinear(x, s, z)
      d2 = DequantizeLinear(q2, s, z)
      y = Add(d1, d2) })";
  EXPECT_EQ(smallest(text), sketch(*parse(text)));
}

TEST(QuantizedGraphs, AWeightKeepsItsPairAndItsReaderIsNotFused) {
  const std::string text = R"(g (float[2,32] x) => (float[2,32] y)
      <float[32,32] w = {1}, float[32] bias = {2}, float s = {0.03}, int8 z = {0}> {
        levels = QuantizeLinear(w, s, z)
        rounded = DequantizeLinear(levels, s, z)
        product = MatMul(x, rounded)
        y = Add(product, bias) })";
  EXPECT_EQ(smallest(text), sketch(*parse(text)));
}

TEST(QuantizedGraphs, EqualWeightsMergeAndEqualScalesDoNot) {
  EXPECT_EQ(smallest(R"(g (float[2] x) => (float[2] y)
      <int8[2] w1 = {1, 2}, int8[2] w2 = {1, 2}, float s1 = {0.5}, float s2 = {0.5},
       int8 z1 = {0}, int8 z2 = {0}> {
        scale = Identity(s2)
        a = DequantizeLinear(w1, s1, z1)
        b = DequantizeLinear(w2, scale, z2)
        y = Sum(x, a, b) })"),
            "[w1, s1, s2, z1, z2] scale = Identity(s2); a = DequantizeLinear(w1, s1, z1); "
            "b = DequantizeLinear(w1, scale, z2); y = Sum(x, a, b)");
}

TEST(QuantizedGraphs, DynamicQuantizationKeepsItsProductsOfScales) {
  const std::string text = R"(g (float[1,2] x) => (float[1,1] y)
      <int8[2,1] w1 = {1, 2}, int8[2,1] w2 = {3, 4}, float s1 = {0.5}, float s2 = {0.5}> {
        levels, scale, zero = DynamicQuantizeLinear(x)
        both1 = Mul(scale, s1)
        both2 = Mul(scale, s2)
        sums1 = MatMulInteger(levels, w1, zero)
        sums2 = MatMulInteger(levels, w2, zero)
        wide1 = Cast<to = 1>(sums1)
        wide2 = Cast<to = 1>(sums2)
        a = Mul(wide1, both1)
        b = Mul(wide2, both2)
        y = Add(a, b) })";
  EXPECT_EQ(smallest(text), sketch(*parse(text)));
}

}  // namespace
}  // namespace tare::testing
