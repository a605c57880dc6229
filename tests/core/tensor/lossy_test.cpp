#include "core/tensor/lossy.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "core/base/os/spill.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/narrowing.h"
#include "core/tensor/numbers.h"
#include "core/tensor/quantization.h"
#include "core/tensor/sparsity.h"
#include "core/tensor/transposition.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TensorPtr normal_floats(const Dims& dims) {
  std::mt19937 random(3);
  std::normal_distribution<float> normal;
  std::vector<float> values(*element_count(dims));
  for (float& value : values) value = normal(random);
  return make_tensor(ElementType::float32, dims, values);
}

/// In pieces of odd sizes that overlap, from the end to the start.
std::string read_in_pieces(const Payload& payload) {
  std::string bytes(payload.size(), '\0');
  for (uint64_t end = payload.size(); end > 0; end -= std::min<uint64_t>(end, 777)) {
    const uint64_t length = std::min<uint64_t>(end, 1001);
    payload.read(end - length,
                 std::as_writable_bytes(std::span(bytes).subspan(end - length, length)));
  }
  return bytes;
}

TEST(LossyTensors, GiveTheSameBytesInAnyChunks) {
  Progress progress;
  const TensorPtr source = normal_floats({68, 131});
  const TensorPtr levels = quantized(source, {0, 16}, int4_levels, progress)->levels.tensor;
  const SparseTensorPtr sparse = sparse_form(zeroed_below(source, 1.3).tensor, progress);
  for (const TensorPtr& lazy :
       {rounded_to_half(source).tensor, two_of_four_zeroed(source, 0).tensor, packed_int4(levels),
        packed_blocks(transposed(levels), 16), converted(source, ElementType::bfloat16),
        sparse->values, sparse->indices}) {
    EXPECT_EQ(read_in_pieces(*lazy->data), lazy->data->read_all()) << describe(*lazy);
  }
}

TEST(LossyTensors, CountEachValueOnceWhileTheyAreRead) {
  std::vector<float> values(100'000, 1);
  values[7] = -1e6;
  values[50'000] = values[99'999] = 7e4;
  const TensorPtr source = make_tensor(ElementType::float32, {100'000}, values);
  const LossyTensor clipped = clipped_to_half(source);
  std::array<std::byte, 64> start{};
  clipped.tensor->data->read(0, start);
  EXPECT_FALSE(clipped.loss->known());
  read_in_pieces(*clipped.tensor->data);
  const LossFigures figures = clipped.loss->known().value();
  EXPECT_EQ(std::tuple(figures.changed, figures.least, figures.most, figures.largest_error),
            std::tuple(3, -1e6, 7e4, 1e6 - 65504));
  EXPECT_TRUE(clipped_to_half(source).loss->known());
}

TEST(Quantization, MatchesItsDefinitionForEveryGrouping) {
  Progress progress;
  for (const Dims& dims : {Dims{5, 37, 3}, Dims{2, 1030, 270}}) {
    const TensorPtr source = normal_floats(dims);
    const std::vector<double> values = read_numbers(*source);
    for (const Grouping grouping : {Grouping{0}, {1}, {2}, {0, 16}, {1, 16}, {2, 16}}) {
      const Quantized result = quantized(source, grouping, int4_levels, progress).value();
      const std::vector<double> scales = read_numbers(*result.scales);
      const std::vector<double> levels = read_numbers(*packed_int4(result.levels.tensor));
      const Dims& shape = result.scales->dims;
      std::vector<double> needed(scales.size());
      double worst = 0;
      for (int64_t i = 0; i < std::ssize(values); ++i) {
        std::array at{i / dims[2] / dims[1], i / dims[2] % dims[1], i % dims[2]};
        if (grouping.block > 0) at[grouping.axis] /= 16;
        const int64_t scale =
            grouping.block == 0 ? at[grouping.axis] : (at[0] * shape[1] + at[1]) * shape[2] + at[2];
        needed[scale] = std::max({needed[scale], values[i] / 7, values[i] / -8});
        worst = std::max(worst, std::abs(levels[i] - values[i] / scales[scale]));
      }
      EXPECT_LE(worst, 0.50001);
      for (size_t i = 0; i < scales.size(); ++i) ASSERT_NEAR(scales[i], needed[i], 1e-6);
    }
  }
}

TEST(Quantization, StaysFiniteOrRefuses) {
  Progress progress;
  const auto rows = [&](const std::vector<float>& values) {
    return quantized(make_tensor(ElementType::float32, {2, 2}, values), {0}, int8_levels, progress);
  };
  EXPECT_FALSE(rows({1, 2, NAN, 4}));
  EXPECT_FALSE(rows({1, -INFINITY, 3, 4}));
  const Quantized extreme = rows({0, 0, -3.4028235e38F, 0}).value();
  EXPECT_THAT(read_numbers(*extreme.levels.tensor), ElementsAre(0, 0, -127, 0));
  EXPECT_GT(read_numbers(*extreme.scales)[0], 0);
  EXPECT_LT(read_numbers(*extreme.scales)[1] * 127, 3.4028235e38);
}

TEST(Pruning, ZeroesTheShareAskedFor) {
  Progress progress;
  for (const int64_t count : {1000, 400'000}) {
    const TensorPtr source = normal_floats({count});
    const double threshold = magnitude_at_share(*source, 0.7, progress);
    const uint64_t zeroed = zeroed_below(source, threshold).loss->measure(progress).changed;
    EXPECT_LE(zeroed, count * 7 / 10);
    EXPECT_GE(zeroed, count * 7 / 10 - count / 1001);
  }
}

TEST(Pruning, KeepsExactlyTwoOfFour) {
  const TensorPtr source =
      make_tensor(ElementType::float32, {4, 2}, std::vector<float>{1, 5, -4, 5, 3, 5, 2, -5});
  EXPECT_THAT(read_numbers(*two_of_four_zeroed(source, 0).tensor),
              ElementsAre(0, 5, -4, 5, 3, 0, 0, 0));
}

TEST(Pruning, TheSparseFormHoldsTheRestAndOnlyIfSmaller) {
  Progress progress;
  const TensorPtr source = normal_floats({300, 200});
  EXPECT_EQ(sparse_form(zeroed_below(source, 0.9).tensor, progress), nullptr);
  const TensorPtr dense = zeroed_below(source, 3).tensor;
  const SparseTensorPtr sparse = sparse_form(dense, progress);
  std::vector<double> rebuilt(dense->count());
  const std::vector<double> values = read_numbers(*sparse->values);
  const std::vector<double> indices = read_numbers(*sparse->indices);
  for (size_t i = 0; i < values.size(); ++i)
    rebuilt.at(static_cast<size_t>(indices[i])) = values[i];
  EXPECT_EQ(rebuilt, read_numbers(*dense));
}

TEST(Narrowing, OneValueAnywhereDecides) {
  using enum ElementType;
  Progress progress;
  const auto types = [&](ElementType type, auto last) {
    std::vector<decltype(last)> values(70'001, 3);
    values.back() = last;
    return exact_narrower_types(*make_tensor(type, {70'001}, values), progress);
  };
  EXPECT_THAT(types(float32, -INFINITY), ElementsAre(float16, bfloat16));
  EXPECT_THAT(types(float32, 0x1p-24F * 1023), ElementsAre(float16));
  EXPECT_THAT(types(float32, 65536.0F), ElementsAre(bfloat16));
  EXPECT_THAT(types(float32, 0.1F), IsEmpty());
  EXPECT_THAT(types(float32, NAN), IsEmpty());
  EXPECT_THAT(types(float64, double{0.1F}), ElementsAre(float32));
  EXPECT_THAT(types(float64, 0.1), IsEmpty());
  EXPECT_THAT(types(float64, 1e300), IsEmpty());
  EXPECT_THAT(types(int64, int64_t{-129}), ElementsAre(int16, int32));
  EXPECT_THAT(types(int64, int64_t{1} << 32), IsEmpty());
  EXPECT_THAT(types(uint16, uint16_t{255}), ElementsAre(uint8));
}

TEST(Spill, HoldsItsBytesInMemoryOrInAFile) {
  for (const uint64_t memory_bytes : {uint64_t{0}, UINT64_MAX}) {
    Spill first(4, memory_bytes);
    std::string text = "....";
    {
      Spill second(4, memory_bytes);
      first.write(2, std::as_bytes(std::span("cd", 2)));
      first.write(0, std::as_bytes(std::span("ab", 2)));
      second.write(0, std::as_bytes(std::span("wxyz", 4)));
    }
    first.read(0, std::as_writable_bytes(std::span(text)));
    EXPECT_EQ(text, "abcd");
  }
}

}  // namespace
}  // namespace tare::testing
