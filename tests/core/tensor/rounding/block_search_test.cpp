#include "core/tensor/rounding/block_search.h"

#include <random>

#include <gmock/gmock.h>

#include "core/tensor/numbers.h"

namespace tare::testing {
namespace {

TensorPtr bell_shaped(const Dims& dims, float size, float centre = 0) {
  std::mt19937 random(7);
  std::normal_distribution<float> bell(centre * size, size);
  std::vector<float> values(dims[0] * dims[1]);
  for (float& value : values) value = bell(random);
  return make_tensor(ElementType::float32, dims, values);
}

/// By the definition, from what is stored.
double relative_error(const Tensor& matrix, const Quantized& found, size_t axis) {
  const std::vector<double> values = read_numbers(matrix);
  const std::vector<double> levels = read_numbers(*found.levels.tensor);
  const std::vector<double> scales = read_numbers(*found.scales);
  const std::vector<double> zeros =
      found.zero_points ? read_numbers(*found.zero_points) : std::vector<double>(scales.size());
  const auto columns = static_cast<size_t>(matrix.dims[1]);
  double noise = 0;
  double signal = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t block = axis == 1 ? i / 32 : i / columns / 32 * columns + i % columns;
    noise += std::pow((levels[i] - zeros[block]) * scales[block] - values[i], 2);
    signal += values[i] * values[i];
  }
  return std::sqrt(noise / signal);
}

TEST(BlockSearch, BeatsTheRangeOfEachBlockAlongEitherAxisAndAtAnySize) {
  Progress progress;
  for (const float size : {1e-12F, 0.02F, 1e12F}) {
    for (const size_t axis : {0, 1}) {
      const TensorPtr matrix = bell_shaped(axis == 0 ? Dims{96, 1501} : Dims{1501, 96}, size, 0.5);
      const Quantized searched =
          quantized_by_search(matrix, {axis, 32}, GridKind::four_bits_with_zero_point, progress)
              .value();
      const double error = relative_error(*matrix, searched, axis);
      EXPECT_LT(
          error,
          0.85 * relative_error(
                     *matrix, quantized(matrix, {axis, 32}, int4_levels, progress).value(), axis));
      EXPECT_LT(
          relative_error(
              *matrix,
              quantized_by_search(matrix, {axis, 32}, GridKind::four_bits, progress).value(), axis),
          relative_error(*matrix, quantized(matrix, {axis, 32}, int4_levels, progress).value(),
                         axis));
      EXPECT_NEAR(searched.levels.loss->measure(progress).relative_error, error, 1e-4);
      EXPECT_EQ(searched.scales->type == ElementType::float16, size == 0.02F);
      EXPECT_LT(relative_error(
                    *matrix,
                    quantized_by_search(matrix, {axis, 32}, GridKind::eight_bits, progress).value(),
                    axis),
                0.006);
    }
  }
}

TEST(BlockSearch, KeepsZerosExactAndRefusesWhatIsNotFinite) {
  Progress progress;
  std::vector<float> values(64);
  values[40] = 3;
  const TensorPtr sparse = make_tensor(ElementType::float32, {2, 32}, values);
  EXPECT_LT(relative_error(
                *sparse,
                quantized_by_search(sparse, {1, 32}, GridKind::four_bits_with_zero_point, progress)
                    .value(),
                1),
            1e-3);
  values[1] = INFINITY;
  EXPECT_FALSE(quantized_by_search(make_tensor(ElementType::float32, {2, 32}, values), {1, 32},
                                   GridKind::four_bits_with_zero_point, progress));
}

}  // namespace
}  // namespace tare::testing
