// The loops that every weight passes through, vectorized for the processor at hand. Results that
// are stored are the same bits on every processor. The spans of one call are equally long.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tare {

inline constexpr float largest_half = 65504;
/// Below this, a float16 loses digits.
inline constexpr float least_normal_half = 0x1p-14F;

struct Extent {
  uint64_t zeros = 0;
  uint64_t nans = 0;
  uint64_t infinities = 0;
  /// Of the finite values. If there are none, `least` is above `most`.
  float least = 0;
  float most = 0;
};

/// Of the finite values' distances from a centre.
struct Moments {
  double sum = 0;
  double squares = 0;
};

struct Deviation {
  /// Values that differ, NaNs aside, and their extremes as they were.
  uint64_t changed = 0;
  float least = 0;
  float most = 0;
  /// Over the values that are finite on both sides.
  double squared_size = 0;
  double squared_error = 0;
  double largest_error = 0;
};

/// The integers that a quantized value may take. Zero is among them.
struct Levels {
  int least = 0;
  int most = 0;
};

/// A matrix of any element width within a larger one.
template <typename Byte>
struct Rows {
  Byte* first = nullptr;
  size_t stride_bytes = 0;
};

struct Kernels {
  using Floats = std::span<const float>;
  using Halves = std::span<const uint16_t>;

  /// Limits to ±65504. +inf is limited too; -inf and NaN stay.
  void (*clip_to_half)(Floats in, std::span<float> out);
  /// Rounds to the nearest, ties to even. A finite value stays finite.
  void (*to_half)(Floats in, std::span<uint16_t> out);
  void (*from_half)(Halves in, std::span<float> out);
  /// Drops the low bits, so it is for values that have none.
  void (*to_bfloat)(Floats in, std::span<uint16_t> out);
  void (*from_bfloat)(Halves in, std::span<float> out);
  /// Zeroes what is smaller in magnitude than `threshold`.
  void (*zero_below)(Floats in, float threshold, std::span<float> out);

  /// The least scale at which all of these finite values lie within the levels.
  float (*needed_scale)(Floats in, Levels levels);
  /// Raises each scale to what its own value needs.
  void (*raise_scales)(Floats in, Levels levels, std::span<float> scales);
  /// As QuantizeLinear, with NaN as 0. `restored` gets what DequantizeLinear makes of `out`.
  void (*quantize)(Floats in, Floats scales, Levels levels, std::span<int8_t> out,
                   std::span<float> restored);
  /// The low four bits of two inputs give one output, the first in its low half. `flipped` bits
  /// are then inverted.
  void (*pack_nibbles)(std::span<const int8_t> in, uint8_t flipped, std::span<uint8_t> out);

  /// `in` has `rows` rows of `columns` elements of `width` bytes: 1, 2, 4, 8 or 16.
  void (*transpose)(Rows<const std::byte> in, size_t rows, size_t columns, size_t width,
                    Rows<std::byte> out);

  Extent (*extent)(Floats in);
  Moments (*moments)(Floats in, double centre);
  Deviation (*deviation)(Floats before, Floats after);
};

const Kernels& kernels();

}  // namespace tare
