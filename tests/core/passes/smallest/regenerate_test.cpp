#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

/// A model that returns a 2×40×30 table of `element(row, column, index)`.
Snapshot table_model(int version, const std::function<double(int, int, int)>& element) {
  std::vector<double> values(2400);
  for (int i = 0; i < 2400; ++i) values[i] = element(i / 30 % 40, i % 30, i);
  return parse(
      opset(version) +
      fmt::format(
          "g () => (float[2,40,30] y) <float[2,40,30] table = {{{:.1f}}}> {{ y = Neg(table) }}",
          fmt::join(values, ", ")));
}

std::string regenerated(const std::function<double(int, int, int)>& element) {
  return operators(*run_verified(table_model(17, element), "regenerate").model);
}

TEST(Regenerate, OneValueARangeAndATriangle) {
  EXPECT_EQ(regenerated([](int, int, int) { return 2.5; }), "ConstantOfShape Neg");
  EXPECT_EQ(regenerated([](int, int, int index) { return 7 - 3 * index; }), "Range Reshape Neg");
  EXPECT_EQ(regenerated([](int row, int column, int) { return column > row ? -1e9 : 0; }),
            "ConstantOfShape Trilu Neg");
  EXPECT_EQ(regenerated([](int row, int column, int) { return column <= row - 3 ? 1 : 0; }),
            "ConstantOfShape Trilu Neg");
}

TEST(Regenerate, OneStrayElementBreaksAPattern) {
  EXPECT_EQ(regenerated([](int, int, int index) { return index == 1234 ? -0.0 : 0.0; }), "Neg");
  EXPECT_EQ(regenerated([](int row, int column, int index) {
              return column > row || index == 2000 ? 1 : 0;
            }),
            "Neg");
}

TEST(Regenerate, SaysWhenTheOpsetIsTooOld) {
  EXPECT_THAT(skips(run_passes(
                  table_model(13, [](int row, int column, int) { return column > row ? 1 : 0; }),
                  "regenerate")),
              ::testing::HasSubstr("Trilu needs opset 14"));
}

}  // namespace
}  // namespace tare::testing
