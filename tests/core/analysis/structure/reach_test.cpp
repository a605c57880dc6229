#include "core/analysis/structure/reach.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "tests/support/models.h"

namespace tare {
namespace {

/// The names of the values that are reached, in order.
std::string reached(Flow flow, const char* start) {
  const Snapshot model = testing::parse(R"(
    g (bool c, float[4] x, float[4] z) => (float[4] y, float[4] w) {
      a = Neg(x)
      t = If(c) <then_branch = l () => (float[4] p) { p = Abs(a) },
                 else_branch = r () => (float[4] q) { q = Abs(z) }>
      y = Relu(t)
      w = Relu(z)
    })");
  const ValueId value = testing::value_named(*model, start);
  const Reach reach = find_reach(*model, flow, {}, {&value, 1});
  std::string names;
  for (uint32_t i = 0; i < model->value_limit(); ++i) {
    if (reach.values[i]) names += model->value(ValueId{i}).name;
  }
  std::ranges::sort(names);
  return names;
}

TEST(Reach, FollowsCapturedValuesIntoBranchesAndOutAgain) {
  EXPECT_EQ(reached(Flow::downstream, "x"), "aptxy");
  EXPECT_EQ(reached(Flow::upstream, "y"), "acpqtxyz");
}

TEST(Reach, LeavesOutWhatOnlySharesASource) {
  EXPECT_EQ(reached(Flow::upstream, "w"), "wz");
  EXPECT_EQ(reached(Flow::downstream, "w"), "w");
}

}  // namespace
}  // namespace tare
