#include "core/tensor/kernels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tensor/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tare::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;
using Floats = Kernels::Floats;
using Halves = Kernels::Halves;

constexpr size_t most_lanes = 16;
constexpr CappedTag<float, most_lanes> f32;
constexpr Rebind<int32_t, decltype(f32)> i32;
constexpr Rebind<uint16_t, decltype(f32)> u16;
constexpr Rebind<int8_t, decltype(f32)> i8;
using F32 = Vec<decltype(f32)>;
using I32 = Vec<decltype(i32)>;
using U16 = Vec<decltype(u16)>;

/// A vector from `at` on, with `fill` past the end, so that no loop needs a scalar tail.
template <typename Tag, typename T>
HWY_INLINE Vec<Tag> load(Tag tag, std::span<T> from, size_t at, TFromD<Tag> fill = 0) {
  if (HWY_LIKELY(at + Lanes(tag) <= from.size())) return LoadU(tag, from.data() + at);
  TFromD<Tag> padded[most_lanes];
  for (size_t i = 0; i < Lanes(tag); ++i) padded[i] = at + i < from.size() ? from[at + i] : fill;
  return LoadU(tag, padded);
}

template <typename Tag>
HWY_INLINE void store(Vec<Tag> value, Tag tag, std::span<TFromD<Tag>> to, size_t at) {
  if (HWY_LIKELY(at + Lanes(tag) <= to.size())) return StoreU(value, tag, to.data() + at);
  TFromD<Tag> padded[most_lanes];
  StoreU(value, tag, padded);
  std::memcpy(to.data() + at, padded, (to.size() - at) * sizeof(padded[0]));
}

/// Highway's emulated MinOfLanes starts from the largest finite value, and so loses an infinity.
HWY_INLINE float least_lane(F32 value) {
  float lanes[most_lanes];
  StoreU(value, f32, lanes);
  return *std::min_element(lanes, lanes + Lanes(f32));
}

HWY_INLINE float greatest_lane(F32 value) {
  return -least_lane(Neg(value));
}

HWY_INLINE auto is_finite(F32 value) {
  return Lt(Abs(value), Set(f32, INFINITY));
}

// Highway's own float16 conversions truncate and lose infinities where the processor has none.
#undef TARE_NATIVE_HALF
#define TARE_NATIVE_HALF (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)

/// For values that do not overflow.
HWY_INLINE U16 half_bits(F32 value) {
#if TARE_NATIVE_HALF
  return BitCast(u16, DemoteTo(Rebind<hwy::float16_t, decltype(f32)>(), value));
#else
  const I32 size = BitCast(i32, Abs(value));
  const I32 kept = ShiftRight<13>(size);
  const I32 rounding = Add(Set(i32, 0xFFF - (112 << 23)), And(kept, Set(i32, 1)));
  I32 bits = ShiftRight<13>(Add(size, rounding));
  // Adding 0.5 leaves a subnormal's digits, rounded by the processor, in the low bits.
  const F32 shift = Set(f32, 0.5F);
  const I32 subnormal = Sub(BitCast(i32, Add(Abs(value), shift)), BitCast(i32, shift));
  bits = IfThenElse(Lt(size, Set(i32, 113 << 23)), subnormal, bits);
  const I32 infinity = Set(i32, 0x7F800000);
  bits = IfThenElse(Eq(size, infinity), Set(i32, 0x7C00), bits);
  bits = IfThenElse(Gt(size, infinity), Or(And(kept, Set(i32, 0x3FF)), Set(i32, 0x7E00)), bits);
  return DemoteTo(u16, Or(bits, And(ShiftRight<16>(BitCast(i32, value)), Set(i32, 0x8000))));
#endif
}

HWY_INLINE F32 half_value(U16 half) {
#if TARE_NATIVE_HALF
  return PromoteTo(f32, BitCast(Rebind<hwy::float16_t, decltype(f32)>(), half));
#else
  const I32 bits = PromoteTo(i32, half);
  const I32 size = And(bits, Set(i32, 0x7FFF));
  I32 wide = Add(ShiftLeft<13>(size), Set(i32, 112 << 23));
  const I32 subnormal = BitCast(i32, Mul(ConvertTo(f32, size), Set(f32, 0x1p-24F)));
  wide = IfThenElse(Lt(size, Set(i32, 0x400)), subnormal, wide);
  wide = IfThenElse(Eq(size, Set(i32, 0x7C00)), Set(i32, 0x7F800000), wide);
  wide = IfThenElse(Gt(size, Set(i32, 0x7C00)), Or(wide, Set(i32, 0x7FC00000)), wide);
  return BitCast(f32, Or(wide, ShiftLeft<16>(Xor(bits, size))));
#endif
}

HWY_INLINE F32 within_half(F32 value) {
  const F32 limit = Set(f32, largest_half);
  return IfThenElse(And(is_finite(value), Gt(Abs(value), limit)), CopySign(limit, value), value);
}

void clip_to_half(Floats in, std::span<float> out) {
  const F32 limit = Set(f32, largest_half);
  for (size_t i = 0; i < in.size(); i += Lanes(f32)) {
    const F32 value = load(f32, in, i);
    store(IfThenElse(Gt(value, limit), limit, within_half(value)), f32, out, i);
  }
}

void to_half(Floats in, std::span<uint16_t> out) {
  for (size_t i = 0; i < in.size(); i += Lanes(f32))
    store(half_bits(within_half(load(f32, in, i))), u16, out, i);
}

void from_half(Halves in, std::span<float> out) {
  for (size_t i = 0; i < in.size(); i += Lanes(f32))
    store(half_value(load(u16, in, i)), f32, out, i);
}

void to_bfloat(Floats in, std::span<uint16_t> out) {
  for (size_t i = 0; i < in.size(); i += Lanes(f32)) {
    const I32 high = And(ShiftRight<16>(BitCast(i32, load(f32, in, i))), Set(i32, 0xFFFF));
    store(DemoteTo(u16, high), u16, out, i);
  }
}

void from_bfloat(Halves in, std::span<float> out) {
  for (size_t i = 0; i < in.size(); i += Lanes(f32))
    store(BitCast(f32, ShiftLeft<16>(PromoteTo(i32, load(u16, in, i)))), f32, out, i);
}

void zero_below(Floats in, float threshold, std::span<float> out) {
  for (size_t i = 0; i < in.size(); i += Lanes(f32)) {
    const F32 value = load(f32, in, i);
    store(IfThenZeroElse(Lt(Abs(value), Set(f32, threshold)), value), f32, out, i);
  }
}

HWY_INLINE F32 scale_for(F32 value, Levels levels) {
  return Abs(Max(Mul(value, Set(f32, 1 / static_cast<float>(levels.most))),
                 Mul(value, Set(f32, 1 / static_cast<float>(levels.least)))));
}

float needed_scale(Floats in, Levels levels) {
  F32 scale = Zero(f32);
  for (size_t i = 0; i < in.size(); i += Lanes(f32))
    scale = Max(scale, scale_for(load(f32, in, i), levels));
  return GetLane(MaxOfLanes(f32, scale));
}

void raise_scales(Floats in, Levels levels, std::span<float> scales) {
  for (size_t i = 0; i < in.size(); i += Lanes(f32))
    store(Max(load(f32, scales, i), scale_for(load(f32, in, i), levels)), f32, scales, i);
}

void quantize(Floats in, Floats scales, Levels levels, std::span<int8_t> out,
              std::span<float> restored) {
  const F32 least = Set(f32, static_cast<float>(levels.least));
  const F32 most = Set(f32, static_cast<float>(levels.most));
  // Floats this large have no fraction, so the sum is rounded, ties to even, on every target.
  const F32 whole = Set(f32, 0x1.8p23F);
  for (size_t i = 0; i < in.size(); i += Lanes(f32)) {
    const F32 scale = load(f32, scales, i, 1);
    const F32 exact = Div(load(f32, in, i), scale);
    const F32 limited = Min(Max(IfThenElseZero(Eq(exact, exact), exact), least), most);
    const I32 level = Sub(BitCast(i32, Add(limited, whole)), BitCast(i32, whole));
    store(DemoteTo(i8, level), i8, out, i);
    store(Mul(ConvertTo(f32, level), scale), f32, restored, i);
  }
}

void pack_nibbles(std::span<const int8_t> in, uint8_t flipped, std::span<uint8_t> out) {
  constexpr CappedTag<int16_t, most_lanes> i16;
  constexpr Rebind<uint8_t, decltype(i16)> u8;
  const std::span pairs(reinterpret_cast<const int16_t*>(in.data()), out.size());
  for (size_t i = 0; i < out.size(); i += Lanes(i16)) {
    const auto pair = load(i16, pairs, i);
    const auto packed = Or(And(pair, Set(i16, 0x0F)), And(ShiftRight<4>(pair), Set(i16, 0xF0)));
    store(DemoteTo(u8, Xor(packed, Set(i16, flipped))), u8, out, i);
  }
}

/// A square of 16 bytes a row. Each round of interleaving moves one bit of an element's row number
/// into its column number.
template <typename T>
HWY_INLINE void transpose_square(Rows<const std::byte> in, Rows<std::byte> out) {
  constexpr size_t side = 16 / sizeof(T);
#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE
  for (size_t i = 0; i < side * side; ++i) {
    std::memcpy(out.first + i % side * out.stride_bytes + i / side * sizeof(T),
                in.first + i / side * in.stride_bytes + i % side * sizeof(T), sizeof(T));
  }
#else
  constexpr FixedTag<uint8_t, 16> bytes;
  constexpr FixedTag<T, side> tag;
  Vec<decltype(tag)> rows[2][side];
#pragma GCC unroll 16
  for (size_t i = 0; i < side; ++i) {
    rows[0][i] = BitCast(
        tag, LoadU(bytes, reinterpret_cast<const uint8_t*>(in.first + i * in.stride_bytes)));
  }
  size_t now = 0;
#pragma GCC unroll 4
  for (size_t done = 1; done < side; done *= 2, now ^= 1) {
#pragma GCC unroll 8
    for (size_t i = 0; i < side / 2; ++i) {
      rows[now ^ 1][2 * i] = InterleaveLower(tag, rows[now][i], rows[now][i + side / 2]);
      rows[now ^ 1][2 * i + 1] = InterleaveUpper(tag, rows[now][i], rows[now][i + side / 2]);
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < side; ++i) {
    StoreU(BitCast(bytes, rows[now][i]), bytes,
           reinterpret_cast<uint8_t*>(out.first + i * out.stride_bytes));
  }
#endif
}

/// Returns the side of the squares; what they leave at the edges is not done.
template <typename T>
size_t transpose_squares(Rows<const std::byte> in, size_t rows, size_t columns,
                         Rows<std::byte> out) {
  constexpr size_t side = 16 / sizeof(T);
  // A strip fills whole cache lines of the output.
  constexpr size_t strip = 64 / sizeof(T);
  for (size_t top = 0; top < rows; top += strip) {
    for (size_t column = 0; column + side <= columns; column += side) {
      for (size_t row = top; row + side <= std::min(rows, top + strip); row += side) {
        transpose_square<T>(
            {in.first + row * in.stride_bytes + column * sizeof(T), in.stride_bytes},
            {out.first + column * out.stride_bytes + row * sizeof(T), out.stride_bytes});
      }
    }
  }
  return side;
}

void transpose(Rows<const std::byte> in, size_t rows, size_t columns, size_t width,
               Rows<std::byte> out) {
  const size_t side = width == 1   ? transpose_squares<uint8_t>(in, rows, columns, out)
                      : width == 2 ? transpose_squares<uint16_t>(in, rows, columns, out)
                      : width == 4 ? transpose_squares<uint32_t>(in, rows, columns, out)
                      : width == 8 ? transpose_squares<uint64_t>(in, rows, columns, out)
                                   : SIZE_MAX;
  for (size_t row = 0; row < rows; ++row) {
    const size_t done = row < rows / side * side ? columns / side * side : 0;
    for (size_t column = done; column < columns; ++column) {
      std::memcpy(out.first + column * out.stride_bytes + row * width,
                  in.first + row * in.stride_bytes + column * width, width);
    }
  }
}

Extent extent(Floats in) {
  Extent found;
  F32 least = Set(f32, INFINITY);
  F32 most = Set(f32, -INFINITY);
  uint64_t finite_count = 0;
  uint64_t numbers = 0;
  for (size_t i = 0; i < in.size(); i += Lanes(f32)) {
    const F32 value = load(f32, in, i, NAN);
    const auto finite = is_finite(value);
    least = Min(least, IfThenElse(finite, value, Set(f32, INFINITY)));
    most = Max(most, IfThenElse(finite, value, Set(f32, -INFINITY)));
    finite_count += CountTrue(f32, finite);
    numbers += CountTrue(f32, Eq(value, value));
    found.zeros += CountTrue(f32, Eq(value, Zero(f32)));
  }
  found.nans = in.size() - numbers;
  found.infinities = numbers - finite_count;
  found.least = least_lane(least);
  found.most = greatest_lane(most);
  return found;
}

Moments moments(Floats in, double centre) {
  constexpr CappedTag<double, most_lanes> f64;
  constexpr Rebind<float, decltype(f64)> narrow;
  auto sum = Zero(f64);
  auto squares = Zero(f64);
  for (size_t i = 0; i < in.size(); i += Lanes(f64)) {
    const auto value = PromoteTo(f64, load(narrow, in, i, NAN));
    const auto distance =
        IfThenElseZero(Lt(Abs(value), Set(f64, INFINITY)), Sub(value, Set(f64, centre)));
    sum = Add(sum, distance);
    squares = MulAdd(distance, distance, squares);
  }
  return {GetLane(SumOfLanes(f64, sum)), GetLane(SumOfLanes(f64, squares))};
}

/// In doubles, for the rare values whose squares a float cannot hold.
void sum_errors_widely(Floats before, Floats after, Deviation& found) {
  found.squared_size = found.squared_error = found.largest_error = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    const double error = static_cast<double>(after[i]) - before[i];
    if (!std::isfinite(error)) continue;
    found.squared_size += static_cast<double>(before[i]) * before[i];
    found.squared_error += error * error;
    found.largest_error = std::max(found.largest_error, std::abs(error));
  }
}

Deviation deviation(Floats before, Floats after) {
  Deviation found;
  F32 least = Set(f32, INFINITY);
  F32 most = Set(f32, -INFINITY);
  F32 sizes = Zero(f32);
  F32 errors = Zero(f32);
  F32 largest = Zero(f32);
  for (size_t i = 0; i < before.size(); i += Lanes(f32)) {
    const F32 old = load(f32, before, i);
    const F32 now = load(f32, after, i);
    const auto changed = AndNot(Eq(old, now), Eq(old, old));
    found.changed += CountTrue(f32, changed);
    least = Min(least, IfThenElse(changed, old, Set(f32, INFINITY)));
    most = Max(most, IfThenElse(changed, old, Set(f32, -INFINITY)));
    const auto finite = And(is_finite(old), is_finite(now));
    const F32 size = IfThenElseZero(finite, old);
    const F32 error = IfThenElseZero(finite, Abs(Sub(now, old)));
    sizes = MulAdd(size, size, sizes);
    errors = MulAdd(error, error, errors);
    largest = Max(largest, error);
  }
  found.least = least_lane(least);
  found.most = greatest_lane(most);
  found.squared_size = GetLane(SumOfLanes(f32, sizes));
  found.squared_error = GetLane(SumOfLanes(f32, errors));
  found.largest_error = GetLane(MaxOfLanes(f32, largest));
  if (!std::isfinite(found.squared_size + found.squared_error) || found.squared_size < 1e-20)
    sum_errors_widely(before, after, found);
  return found;
}

}  // namespace

const Kernels* kernel_table() {
  static constexpr Kernels table{clip_to_half, to_half,      from_half,    to_bfloat, from_bfloat,
                                 zero_below,   needed_scale, raise_scales, quantize,  pack_nibbles,
                                 transpose,    extent,       moments,      deviation};
  return &table;
}

}  // namespace tare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tare {

HWY_EXPORT(kernel_table);

const Kernels& kernels() {
  return *HWY_DYNAMIC_DISPATCH(kernel_table)();
}

}  // namespace tare
#endif
