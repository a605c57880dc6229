#include "core/tensor/rounding/balancing.h"

#include <random>

#include <gmock/gmock.h>

#include "core/tensor/numbers.h"

namespace tare::testing {
namespace {

TEST(Balancing, MovesTheValueThatIsNearestToAnotherLevel) {
  const TensorPtr source =
      make_tensor(ElementType::float32, {1, 9},
                  std::vector{0.45F, 1.3F, 2.4F, -0.2F, -1.4F, -2.3F, 7.4F, 7.4F, 0.0F});
  const TensorPtr scale = make_tensor(ElementType::float32, {1}, std::vector{1.0F});
  EXPECT_THAT(read_numbers(*balanced_levels(source, scale, {0}, int4_levels, 3).tensor),
              ::testing::ElementsAre(1, 1, 2, 0, -2, -2, 7, 7, 0));
}

TEST(Balancing, NoWindowIsOffByMoreThanHalfALevelAndNoValueByAWholeOne) {
  constexpr size_t window = 9;
  std::mt19937 random(3);
  std::uniform_real_distribution<float> any(-1, 1);
  std::vector<float> values(50 * 301 * window);
  for (float& value : values) value = any(random);
  const TensorPtr source = make_tensor(ElementType::float32, {50, 301, 3, 3}, values);
  Progress progress;
  Quantized data = quantized(source, {0}, int8_levels, progress).value();
  data.levels = balanced_levels(source, data.scales, {0}, int8_levels, window);
  const std::vector<double> seen = read_numbers(*restored(data, {0}, ElementType::float32));
  constexpr double level = 1.001 / 127;
  for (size_t at = 0; at < values.size(); at += window) {
    double sum = 0;
    for (size_t i = at; i < at + window; ++i) {
      ASSERT_LT(std::abs(values[i] - seen[i]), level) << i;
      sum += values[i] - seen[i];
    }
    ASSERT_LT(std::abs(sum), level / 2) << at;
  }
}

}  // namespace
}  // namespace tare::testing
