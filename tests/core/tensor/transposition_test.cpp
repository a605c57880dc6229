#include "core/tensor/transposition.h"

#include <vector>

#include <gtest/gtest.h>

#include "core/base/progress.h"

namespace tare::testing {
namespace {

TEST(Transposition, AMatchDoesNotCarryOverToTheSameBytesInAnotherShape) {
  constexpr ElementType type = ElementType::float32;
  const TensorPtr wide = make_tensor(type, {2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  const TensorPtr tall = transposed(wide);
  Progress progress;
  EXPECT_TRUE(is_transpose(*wide, *tall, progress));
  EXPECT_FALSE(is_transpose(*make_tensor(type, {3, 2}, wide->data),
                            *make_tensor(type, {2, 3}, tall->data), progress));

  // Any reading would now throw.
  progress.cancel();
  EXPECT_TRUE(is_transpose(*tall, *wide, progress));
}

}  // namespace
}  // namespace tare::testing
