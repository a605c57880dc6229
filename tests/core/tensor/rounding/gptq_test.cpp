#include "core/tensor/rounding/gptq.h"

#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "core/tensor/numbers.h"
#include "core/tensor/rounding/block_search.h"
#include "core/tensor/transposition.h"

namespace tare::testing {
namespace {

/// Each value is near the one before it, as neighbouring pixels are, and they have a mean.
std::vector<float> smooth_rows(size_t rows, size_t length, uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> bell;
  std::vector<float> values(rows * length);
  float last = 0;
  for (float& value : values) value = 1 + (last = 0.95F * last + 0.3F * bell(random));
  return values;
}

TensorPtr random_matrix(int64_t channels, int64_t length) {
  std::mt19937 random(5);
  std::normal_distribution<float> bell;
  std::vector<float> values(channels * length);
  for (float& value : values) value = bell(random);
  return make_tensor(ElementType::float32, {channels, length}, values);
}

/// By row and channel: how far the product with the rounded matrix is off.
std::vector<double> product_gaps(const TensorPtr& matrix, const Quantized& rounded,
                                 Grouping grouping, const std::vector<float>& rows) {
  const std::vector<double> before = read_numbers(*matrix);
  const std::vector<double> after =
      read_numbers(*restored(rounded, grouping, ElementType::float32));
  const size_t length = matrix->dims[1];
  std::vector<double> gaps;
  for (size_t row = 0; row < rows.size(); row += length) {
    for (size_t channel = 0; channel < before.size(); channel += length) {
      double& gap = gaps.emplace_back();
      for (size_t k = 0; k < length; ++k)
        gap += rows[row + k] * (before[channel + k] - after[channel + k]);
    }
  }
  return gaps;
}

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

std::optional<ErrorFeedback> feedback_for(const std::vector<float>& rows, size_t length) {
  InputStatistics statistics(length);
  statistics.add(rows);
  return ErrorFeedback::from(std::move(statistics), Progress());
}

constexpr std::array four_bits{GridChoice{GridKind::four_bits_with_zero_point, 32}};

TEST(Gptq, MovesTheProductFarLessThanRoundingDoesAlsoOnOtherRows) {
  Progress progress;
  // The longer one is taken in two stretches.
  for (const auto& [length, count, share] : {std::tuple(224, 1000, 0.2), {4640, 400, 0.7}}) {
    const TensorPtr matrix = random_matrix(70, length);
    const Calibrated found = feedback_for(smooth_rows(count, length, 1), length)
                                 ->round(*matrix, 1, four_bits, progress)[0];
    const Quantized nearest = *quantized_by_search(matrix, {1, 32}, four_bits[0].kind, progress);
    const std::vector<float> others = smooth_rows(40, length, 2);
    EXPECT_LT(sum_of_squares(product_gaps(matrix, found.data, {1, 32}, others)),
              share * sum_of_squares(product_gaps(matrix, nearest, {1, 32}, others)));
    EXPECT_THAT(read_numbers(*found.data.levels.tensor),
                ::testing::Each(::testing::AllOf(::testing::Ge(-8), ::testing::Le(7))));
  }
}

TEST(Gptq, GivesTheSameLevelsHoweverTheMatrixIsStored) {
  Progress progress;
  const TensorPtr matrix = random_matrix(1030, 64);
  const ErrorFeedback feedback = *feedback_for(smooth_rows(200, 64, 1), 64);
  EXPECT_EQ(
      read_numbers(*feedback.round(*matrix, 1, four_bits, progress)[0].data.levels.tensor),
      read_numbers(
          *feedback.round(*transposed(matrix), 0, four_bits, progress)[0].data.levels.tensor));
}

TEST(Gptq, ItsShiftsAreWhatTheMeanProductLost) {
  Progress progress;
  const TensorPtr matrix = random_matrix(3, 50);
  const std::vector<float> rows = smooth_rows(100, 50, 1);
  const Calibrated found = feedback_for(rows, 50)->round(
      *matrix, 1, std::array{GridChoice{GridKind::seven_bits}}, progress)[0];
  const std::vector<double> gaps = product_gaps(matrix, found.data, {0}, rows);
  for (size_t channel = 0; channel < 3; ++channel) {
    double mean = 0;
    for (size_t row = 0; row < 100; ++row) mean += gaps[row * 3 + channel] / 100;
    EXPECT_NEAR(found.shifts[channel], mean, 1e-5);
  }
  EXPECT_THAT(read_numbers(*found.data.levels.tensor),
              ::testing::Each(::testing::AllOf(::testing::Ge(-64), ::testing::Le(64))));
}

TEST(Gptq, LearnsNothingFromAFewRowsOrFromZeros) {
  EXPECT_FALSE(feedback_for(smooth_rows(20, 512, 1), 512));
  EXPECT_FALSE(feedback_for(std::vector<float>(6400), 64));
}

}  // namespace
}  // namespace tare::testing
