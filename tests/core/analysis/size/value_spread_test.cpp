#include "core/analysis/size/value_spread.h"

#include <numeric>

#include <gtest/gtest.h>

#include "core/base/progress.h"
#include "core/ir/queries.h"
#include "tests/support/models.h"

namespace tare {
namespace {

/// Of 199 values that are -1 or 1, and one that is a million.
Statistics spread_with_outlier(double magnitude) {
  std::string values = "1000000";
  for (int index = 1; index < 200; ++index) values += index % 2 == 0 ? ", -1" : ", 1";
  const Snapshot model = testing::parse("g () => (float[200] y) <float[200] w = {" + values +
                                        "}> { y = Identity(w) }");
  Progress progress;
  return central_spread(*stored_tensor(*model, testing::value_named(*model, "w")), magnitude,
                        progress);
}

TEST(ValueSpread, LeavesOutOutliers) {
  const Statistics spread = spread_with_outlier(0);
  EXPECT_EQ(spread.min, -1);
  EXPECT_EQ(spread.max, 1);
  EXPECT_EQ(spread.histogram.front(), 99);
  EXPECT_EQ(spread.histogram.back(), 100);
}

TEST(ValueSpread, ReachesPastTheMagnitude) {
  const Statistics spread = spread_with_outlier(10);
  EXPECT_GT(spread.max, 10);
  EXPECT_EQ(std::reduce(spread.histogram.begin(), spread.histogram.end()), 199);
}

}  // namespace
}  // namespace tare
