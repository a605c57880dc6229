#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

std::string declared(const Outcome& outcome, const char* name) {
  const Snapshot saved = load_bytes(saved_bytes(outcome.model));
  return describe(*saved->value(value_named(*saved, name)).type);
}

TEST(Declarations, AnIdentityStaysBetweenAStaleOutputAndOtherReaders) {
  const auto with_output = [](const std::string& shape) {
    return after("identity", "g (float[n,4] x) => (float[" + shape + R"(] y, int64[2] size) {
        hidden = Relu(x)
        y = Identity(hidden)
        size = Shape(hidden) })");
  };
  EXPECT_EQ(with_output("n,4"), "y = Relu(x); size = Shape(y)");
  EXPECT_EQ(with_output("?,?"), "y = Relu(x); size = Shape(y)");
  for (const char* stale : {"1,4", "n,n", "n,4,1"})
    EXPECT_EQ(with_output(stale), "hidden = Relu(x); y = Identity(hidden); size = Shape(hidden)");
}

TEST(Declarations, MergedTwinsLoseAShapeThatOnlyOneOfThemHad) {
  const auto merged = [](const std::string& shape) {
    return run_passes(parse("g (float[n,4] x) => (float[n,4] y, int64[2] size) <float[" + shape +
                            R"(] first> {
        first = Relu(x)
        second = Relu(x)
        y = Neg(first)
        size = Shape(second) })"),
                      "cse");
  };
  EXPECT_EQ(sketch(*merged("1,4").model), "first = Relu(x); y = Neg(first); size = Shape(first)");
  EXPECT_EQ(declared(merged("1,4"), "first"), "float32");
  EXPECT_EQ(declared(merged("n,4"), "first"), "float32 n×4");
}

TEST(Declarations, AStaleOutputTakesNoReadersFromItsTwin) {
  EXPECT_EQ(operators(*run_passes(parse(R"(g (float[n,4] x) => (float[1,4] y, int64[2] size) {
      y = Relu(x)
      twin = Relu(x)
      size = Shape(twin) })"),
                                  "cse")
                           .model),
            "Relu Relu Shape");
}

TEST(Declarations, ASimplerGraphKeepsOnlyTheShapesThatInferenceConfirms) {
  const Outcome outcome = run_passes(parse(R"(g (float[n,4] x) => (float[?,?] y)
      <float[1,4] stale, float[n,4] right> {
        stale = Relu(x)
        right = Neg(x)
        same = Cast<to = 1>(right)
        y = Add(stale, same) })"),
                                     "no-ops");
  EXPECT_EQ(declared(outcome, "stale"), "float32");
  EXPECT_EQ(declared(outcome, "right"), "float32 n×4");
}

TEST(Declarations, AnInlinedBodyDoesNotSeeItsCallersShape) {
  EXPECT_EQ(operators(*run_passes(parse(R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
      g (float[n,4] x) => (float[1,4] y, int64[2] size) { y, size = local.Both(x) }
      <domain: "local", opset_import: ["": 21]> Both (a) => (b, s) {
        b = Relu(a)
        s = Shape(b) })"),
                                  "inline")
                           .model),
            "Relu Shape Identity");
}

TEST(Functions, OneThatIsCalledWithTwoTypesKeepsItsCasts) {
  const auto body_after = [](const std::string& second_type) {
    const Snapshot model =
        run_verified(parse(R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
        g (float[2] u, )" + second_type +
                           "[2] v) => (float[2] y, " + second_type + R"([2] z) {
          y = local.Halve(u)
          z = local.Halve(v) }
        <domain: "local", opset_import: ["": 21]> Halve (a) => (b) {
          half = Constant<value = float {0.5}>()
          typed = CastLike(half, a)
          b = Mul(a, typed) })"),
                     "no-ops")
            .model;
    return operators(*model, model->functions()[0].body);
  };
  EXPECT_EQ(body_after("float"), "Constant Mul");
  EXPECT_EQ(body_after("double"), "Constant CastLike Mul");
}

}  // namespace
}  // namespace tare::testing
