// Each kernel against a plain scalar version, on every instruction set that this processor has.

#include "core/tensor/kernels.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <random>

#include <gmock/gmock.h>
#include <hwy/targets.h>

namespace tare::testing {
namespace {

double plain_from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int mantissa = bits & 1023;
  const double size = exponent == 31  ? (mantissa == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(mantissa, -24)
                                      : std::ldexp(1024 + mantissa, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

uint16_t plain_to_half(float value) {
  const uint32_t bits = std::bit_cast<uint32_t>(value);
  const uint32_t sign = bits >> 16 & 0x8000;
  if (!std::isfinite(value))
    return static_cast<uint16_t>(sign |
                                 (std::isnan(value) ? 0x7E00 | (bits >> 13 & 1023) : 0x7C00));
  const double size = std::min(std::abs(value), largest_half);
  const int exponent = size < least_normal_half ? -14 : std::ilogb(size);
  const auto steps = static_cast<uint32_t>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return static_cast<uint16_t>(sign | (((exponent + 14) << 10) + steps));
}

std::vector<uint32_t> bits_of(std::span<const float> values) {
  std::vector<uint32_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), std::bit_cast<uint32_t, float>);
  return bits;
}

std::vector<float> awkward_floats() {
  std::vector<float> values{0,
                            INFINITY,
                            NAN,
                            FLT_MAX,
                            FLT_MIN,
                            FLT_TRUE_MIN,
                            65504,
                            65505,
                            65519.9F,
                            65520,
                            0.5F,
                            1.5F,
                            2.5F,
                            126.5F,
                            127.5F,
                            7.5F,
                            0x1p-25F,
                            0x1.8p-24F,
                            0x1.ffcp-15F,
                            0x1.002p0F,
                            0x1.006p0F,
                            std::bit_cast<float>(0x7F800001)};
  for (const float value : std::vector(values)) values.push_back(-value);
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(random())));
    values.push_back(std::normal_distribution<float>(0, 3)(random));
  }
  return values;
}

class KernelsOnTarget : public ::testing::TestWithParam<int64_t> {
 protected:
  KernelsOnTarget() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~KernelsOnTarget() override { hwy::SetSupportedTargetsForTest(0); }

  /// Lengths around each vector size, from addresses that are not aligned to one.
  static std::vector<std::vector<float>> samples() {
    const std::vector<float> all = awkward_floats();
    std::vector<std::vector<float>> found{all, {all.rbegin(), all.rbegin() + 1}};
    for (const int length : {0, 1, 3, 7, 15, 16, 17, 33, 47})
      found.emplace_back(all.begin() + length, all.begin() + 2 * length);
    return found;
  }
};

INSTANTIATE_TEST_SUITE_P(, KernelsOnTarget,
                         ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& each) { return hwy::TargetName(each.param); });

TEST_P(KernelsOnTarget, ClipAndZero) {
  for (const std::vector<float>& in : samples()) {
    std::vector<float> clipped = in;
    std::vector<float> zeroed = in;
    for (float& value : clipped) {
      if (value > 65504) value = 65504;
      if (value < -65504 && value != -INFINITY) value = -65504;
    }
    for (float& value : zeroed) value = std::abs(value) < 1.5F ? 0 : value;
    std::vector<float> out(in.size());
    kernels().clip_to_half(in, out);
    EXPECT_EQ(bits_of(out), bits_of(clipped));
    kernels().zero_below(in, 1.5F, out);
    EXPECT_EQ(bits_of(out), bits_of(zeroed));
  }
}

TEST_P(KernelsOnTarget, EveryHalfWidensExactly) {
  std::vector<uint16_t> halves(65537);
  std::iota(halves.begin(), halves.end(), 0);
  std::vector<float> wide(halves.size());
  kernels().from_half(halves, wide);
  for (size_t i = 0; i < halves.size(); ++i) {
    const double expected = plain_from_half(halves[i]);
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(wide[i]) : wide[i] == expected) << i;
    ASSERT_EQ(std::signbit(wide[i]), halves[i] >= 0x8000) << i;
  }
  kernels().from_bfloat(halves, wide);
  for (size_t i = 0; i < halves.size(); ++i)
    ASSERT_EQ(std::bit_cast<uint32_t>(wide[i]), uint32_t{halves[i]} << 16);
  std::vector<uint16_t> back(halves.size());
  kernels().to_bfloat(wide, back);
  EXPECT_EQ(back, halves);
}

TEST_P(KernelsOnTarget, HalvesRoundToEvenAtEveryTie) {
  std::vector<std::vector<float>> inputs = samples();
  std::vector<float>& ties = inputs.emplace_back();
  for (uint16_t half = 0; half < 0x7BFF; ++half) {
    const auto tie = static_cast<float>((plain_from_half(half) + plain_from_half(half + 1)) / 2);
    ties.insert(ties.end(), {tie, -tie, std::nextafter(tie, 0.0F), std::nextafter(tie, FLT_MAX)});
  }
  for (const std::vector<float>& in : inputs) {
    std::vector<uint16_t> out(in.size());
    kernels().to_half(in, out);
    for (size_t i = 0; i < in.size(); ++i) ASSERT_EQ(out[i], plain_to_half(in[i])) << in[i];
  }
}

TEST_P(KernelsOnTarget, Quantize) {
  for (const Levels levels : {Levels{-127, 127}, Levels{-8, 7}}) {
    for (const std::vector<float>& in : samples()) {
      std::vector<float> scales(in.size(), 1);
      for (size_t i = 50; i < scales.size(); ++i) scales[i] = 1 / static_cast<float>(i % 40 + 1);
      std::vector<int8_t> out(in.size());
      std::vector<float> restored(in.size());
      kernels().quantize(in, scales, levels, out, restored);
      for (size_t i = 0; i < in.size(); ++i) {
        const double level =
            std::isnan(in[i])
                ? 0
                : std::clamp<double>(std::nearbyint(in[i] / scales[i]), levels.least, levels.most);
        ASSERT_EQ(out[i], level) << in[i];
        ASSERT_EQ(restored[i], static_cast<float>(level) * scales[i]);
      }
    }
  }
}

TEST_P(KernelsOnTarget, Scales) {
  for (std::vector<float> in : samples()) {
    std::erase_if(in, [](float value) { return !std::isfinite(value); });
    std::vector<float> scales(in.size(), 0.25F);
    kernels().raise_scales(in, {-8, 7}, scales);
    float largest = 0;
    for (size_t i = 0; i < in.size(); ++i) {
      const float needed = in[i] > 0 ? in[i] * (1 / 7.0F) : -in[i] / 8;
      ASSERT_EQ(scales[i], std::max(0.25F, needed));
      largest = std::max(largest, needed);
    }
    EXPECT_EQ(kernels().needed_scale(in, {-8, 7}), largest);
  }
}

TEST_P(KernelsOnTarget, PackNibbles) {
  for (const size_t pairs : {0, 1, 15, 16, 17, 257}) {
    std::vector<int8_t> in(2 * pairs);
    for (size_t i = 0; i < in.size(); ++i)
      in[i] = static_cast<int8_t>((i % 2 == 0 ? i / 2 : i / 32) % 16 - 8);
    std::vector<uint8_t> out(pairs);
    kernels().pack_nibbles(in, 0x88, out);
    for (size_t i = 0; i < pairs; ++i) ASSERT_EQ(out[i], in[2 * i] + 8 + 16 * (in[2 * i + 1] + 8));
  }
}

TEST_P(KernelsOnTarget, Transpose) {
  std::mt19937 random(2);
  for (const size_t width : {1, 2, 4, 8, 16}) {
    for (const auto& [rows, columns] :
         {std::pair<size_t, size_t>{1, 1}, {3, 40}, {16, 16}, {33, 17}, {131, 67}}) {
      const size_t stride = columns * width + 3;
      std::vector<std::byte> in(rows * stride);
      for (std::byte& byte : in) byte = static_cast<std::byte>(random());
      std::vector<std::byte> out(rows * columns * width);
      kernels().transpose({in.data(), stride}, rows, columns, width, {out.data(), rows * width});
      for (size_t i = 0; i < out.size(); ++i)
        ASSERT_EQ(out[i], in[i / width % rows * stride + i / width / rows * width + i % width]);
    }
  }
}

TEST_P(KernelsOnTarget, Statistics) {
  for (const std::vector<float>& in : samples()) {
    Extent expected{.least = INFINITY, .most = -INFINITY};
    Moments sums;
    double sizes = 0;
    for (const float value : in) {
      expected.zeros += value == 0 ? 1 : 0;
      expected.nans += std::isnan(value) ? 1 : 0;
      expected.infinities += std::isinf(value) ? 1 : 0;
      if (!std::isfinite(value)) continue;
      expected.least = std::min(expected.least, value);
      expected.most = std::max(expected.most, value);
      sums.sum += value - 2.0;
      sums.squares += (value - 2.0) * (value - 2.0);
      sizes += std::abs(value - 2.0);
    }
    const Extent found = kernels().extent(in);
    EXPECT_EQ(std::tie(found.zeros, found.nans, found.infinities, found.least, found.most),
              std::tie(expected.zeros, expected.nans, expected.infinities, expected.least,
                       expected.most));
    EXPECT_NEAR(kernels().moments(in, 2).sum, sums.sum, 1e-12 * sizes);
    EXPECT_NEAR(kernels().moments(in, 2).squares, sums.squares, 1e-12 * sums.squares);
  }
}

TEST_P(KernelsOnTarget, DeviationAtAnyMagnitude) {
  for (const float unit : {1.0F, 0x1p100F, 0x1p-100F}) {
    std::vector<float> before(37, unit);
    std::vector<float> after = before;
    before[3] = after[3] = NAN;
    before[5] = INFINITY;
    before[36] = -3 * unit;
    const Deviation found = kernels().deviation(before, after);
    EXPECT_EQ(std::tuple(found.changed, found.least, found.most),
              std::tuple(2, -3 * unit, INFINITY));
    EXPECT_DOUBLE_EQ(found.squared_size / unit / unit, 34 + 9);
    EXPECT_DOUBLE_EQ(found.squared_error / unit / unit, 16);
    EXPECT_DOUBLE_EQ(found.largest_error / unit, 4);
  }
}

}  // namespace
}  // namespace tare::testing
