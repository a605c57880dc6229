#include <gmock/gmock.h>

#include "tests/support/passes.h"

namespace tare::testing {
namespace {

size_t nodes_after_cse(const std::string& first, const std::string& second) {
  return run_passes(
             parse(opset(21) + "g (float[4] x, bool t) => (float[4] y) <float r = {0.5}> { a = " +
                   first + " b = " + second + " y = Add(a, b) }"),
             "cse")
      .after.nodes;
}

TEST(Cse, MergesWholeChains) {
  EXPECT_EQ(
      after(
          "cse",
          "g (float x) => (float y) { a = Abs(x) b = Abs(x) c = Neg(a) d = Neg(b) y = Add(c, d) }"),
      "a = Abs(x); c = Neg(a); y = Add(c, c)");
}

TEST(Cse, ComparesAttributesByTheirBitsInAnyOrder) {
  EXPECT_EQ(
      nodes_after_cse("Selu<alpha = 1.0, gamma = 2.0>(x)", "Selu<gamma = 2.0, alpha = 1.0>(x)"), 2);
  EXPECT_EQ(nodes_after_cse("Elu<alpha = 0.0>(x)", "Elu<alpha = -0.0>(x)"), 3);
  EXPECT_EQ(nodes_after_cse("Clip(x, r)", "Clip(x, \"\", r)"), 3);
}

TEST(Cse, NeverMergesWhatMayBeRandom) {
  for (const char* call :
       {"RandomUniformLike(x)", "Bernoulli(x)", "Dropout(x, r, t)", "com.microsoft.Odd(x)"}) {
    EXPECT_EQ(nodes_after_cse(call, call), 3) << call;
  }
  EXPECT_EQ(nodes_after_cse("Dropout(x, r)", "Dropout(x, r)"), 2);
}

TEST(Cse, LeavesOutputsAndSiblingGraphs) {
  EXPECT_EQ(
      after("cse", R"(g (float x, bool c) => (float y, float z, float w) { y = Neg(x) z = Neg(x)
      w = If(c) <then_branch = t () => (float a) { p = Abs(x) a = Neg(p) }, else_branch = e () => (float b) { q = Abs(x) b = Neg(q) }> })"),
      "y = Neg(x); z = Neg(x); w = If(c){p = Abs(x); a = Neg(p)}{q = Abs(x); b = Neg(q)}");
}

}  // namespace
}  // namespace tare::testing
