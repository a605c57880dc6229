#include <gmock/gmock.h>

#include "core/shapes/attention_facts.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

TEST(Broadcasting, ASizeThatIsCappedAboveOneGivesTheSize) {
  Expressions math;
  const Expr size = math.unknown_size();
  const Expr other = math.unknown_size();
  EXPECT_EQ(math.broadcast(size, math.min(size, 448)), size);
  EXPECT_EQ(math.broadcast(math.min(448, size), size), size);
  EXPECT_NE(math.broadcast(size, math.min(other, 448)), size);
}

TEST(OneBatch, OnlyFirstDimensionsOfOneNameAreEqual) {
  const Snapshot model =
      parse("g (float[n,s] a, float[n,s] b, float[m,n] c) => (float[n,s] y) { y = Add(a, b) }");
  Progress progress;
  const Facts facts = infer_attention_facts(*model, true, progress);
  const auto dims = [&](const char* name) { return *facts[value_named(*model, name)].dims; };
  EXPECT_EQ(dims("a")[0], dims("b")[0]);
  EXPECT_NE(dims("a")[1], dims("b")[1]);
  EXPECT_THAT(dims("c"), ::testing::Each(::testing::Ne(dims("a")[0])));
}

}  // namespace
}  // namespace tare::testing
