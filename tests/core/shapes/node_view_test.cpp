#include "core/shapes/node_view.h"

#include <numeric>

#include <gmock/gmock.h>

#include "core/ir/limits.h"

namespace tare::testing {
namespace {

Node transpose_by(const std::vector<int64_t>& perm) {
  return {.op_type = "Transpose", .attributes = {integers_attribute("perm", perm)}};
}

TEST(TransposeOrder, IsThePermOrElseTheReverse) {
  EXPECT_EQ(transpose_order(transpose_by({1, 2, 0}), 3), (std::vector<int64_t>{1, 2, 0}));
  EXPECT_EQ(transpose_order({.op_type = "Transpose"}, 3), (std::vector<int64_t>{2, 1, 0}));
}

TEST(TransposeOrder, RefusesWhatNoTensorCouldTake) {
  EXPECT_FALSE(transpose_order(transpose_by({1, 0}), 3));
  EXPECT_FALSE(transpose_order(transpose_by({0, 0}), 2));
  EXPECT_FALSE(transpose_order(transpose_by({0, -1}), 2));
  std::vector<int64_t> too_long(limits::rank + 1);
  std::iota(too_long.begin(), too_long.end(), 0);
  EXPECT_FALSE(transpose_order(transpose_by(too_long), too_long.size()));
}

}  // namespace
}  // namespace tare::testing
