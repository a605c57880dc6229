#include <gmock/gmock.h>

#include "tests/support/passes.h"

namespace tare::testing {
namespace {

TEST(Identity, GoesAndOutputsKeepTheirNames) {
  EXPECT_EQ(
      after(
          "identity",
          "g (float[n] x) => (float[n] y, float[n] z) { a = Identity(x) b = Relu(a) z = Neg(b) y = "
          "Identity(b) }"),
      "y = Relu(x); z = Neg(y)");
}

TEST(Identity, StaysBetweenPortsAndAtTheEdgeOfASubgraph) {
  EXPECT_EQ(
      after(
          "identity",
          R"(g (float x, bool c) => (float echo, float y, float again) { echo = Identity(x) t = Neg(x)
      y = If(c) <then_branch = p () => (float a) { a = Identity(t) }, else_branch = q () => (float b) { i = Identity(t) b = Abs(i) }>
      again = Identity(y) })"),
      "echo = Identity(x); t = Neg(x); y = If(c){a = Identity(t)}{b = Abs(t)}; again = "
      "Identity(y)");
}

TEST(Identity, AnOutputNameThatMovesUpDoesNotClashWithAnInnerOne) {
  EXPECT_EQ(after("identity", R"(g (float[n] x, bool c) => (float[n] y, float[n] z) { t = Neg(x)
      z = If(c) <then_branch = p () => (float a) { y = Abs(t) a = Add(y, t) }, else_branch = q () => (float b) { b = Abs(x) }>
      y = Identity(t) })"),
            "y = Neg(x); z = If(c){y_1 = Abs(y); a = Add(y_1, y)}{b = Abs(x)}");
}

TEST(Identity, OfAnotherDomainIsAnotherOperator) {
  EXPECT_EQ(
      after("identity",
            opset(21) + "g (float x) => (float y) { a = com.microsoft.Identity(x) y = Neg(a) }"),
      "a = Identity(x); y = Neg(a)");
}

TEST(Identity, StaysWhereTheFileWouldGrow) {
  const std::string name(100, 'n');
  const Outcome outcome = run_passes(
      parse("g (float " + name + ") => (float y) { a = Identity(" + name + ") y = Sum(a, a, a) }"),
      "identity");
  EXPECT_THAT(skips(outcome), ::testing::HasSubstr("would grow"));
}

}  // namespace
}  // namespace tare::testing
