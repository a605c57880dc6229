#include "core/measure/kernels.h"

#include <algorithm>
#include <cmath>

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/measure/kernels.cpp"
#include <hwy/foreach_target.h>
// This line keeps the order of the includes.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tare::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;
using Floats = std::span<const float>;

constexpr size_t most_lanes = 16;
constexpr CappedTag<float, most_lanes> f32;
using F32 = Vec<decltype(f32)>;

HWY_INLINE F32 load(Floats from, size_t at, float fill) {
  if (HWY_LIKELY(at + Lanes(f32) <= from.size())) return LoadU(f32, from.data() + at);
  float padded[most_lanes];
  for (size_t i = 0; i < Lanes(f32); ++i) padded[i] = at + i < from.size() ? from[at + i] : fill;
  return LoadU(f32, padded);
}

HWY_INLINE double sum_of(F32 lanes) {
  return GetLane(SumOfLanes(f32, lanes));
}

HWY_INLINE float greatest_of(F32 lanes) {
  return GetLane(MaxOfLanes(f32, lanes));
}

float greatest_of(Floats row) {
  F32 most = Set(f32, -INFINITY);
  for (size_t i = 0; i < row.size(); i += Lanes(f32)) most = Max(most, load(row, i, -INFINITY));
  return greatest_of(most);
}

}  // namespace

GapSums gaps_of(Floats expected, Floats found, float share) {
  F32 absolute = Zero(f32);
  F32 relative = Zero(f32);
  F32 excess = Zero(f32);
  F32 sizes = Zero(f32);
  F32 products = Zero(f32);
  F32 ours = Zero(f32);
  F32 theirs = Zero(f32);
  const F32 limit = Set(f32, least_mask_size);
  for (size_t i = 0; i < expected.size(); i += Lanes(f32)) {
    const F32 a = load(expected, i, 0);
    const F32 b = load(found, i, 0);
    if (!AllTrue(f32, And(Lt(Abs(a), limit), Lt(Abs(b), limit)))) return {.is_ordinary = false};
    const F32 gap = Abs(Sub(a, b));
    absolute = Max(absolute, gap);
    relative = Max(relative, IfThenElseZero(Gt(gap, Zero(f32)), Div(gap, Max(Abs(a), Abs(b)))));
    excess = Max(excess, NegMulAdd(Set(f32, share), Abs(a), gap));
    sizes = Add(sizes, Abs(a));
    products = MulAdd(a, b, products);
    ours = MulAdd(a, a, ours);
    theirs = MulAdd(b, b, theirs);
  }
  return {true,          greatest_of(absolute), greatest_of(relative), greatest_of(excess),
          sum_of(sizes), sum_of(products),      sum_of(ours),          sum_of(theirs)};
}

RowDivergence divergence_of(Floats expected, Floats found) {
  // A class that far behind the best has no probability that a float can hold.
  constexpr float farthest = -80;
  // Sums in float lose too many digits over a long row.
  constexpr size_t stretch = 512;
  const float our_best = greatest_of(expected);
  const float their_best = greatest_of(found);
  double our_sum = 0;
  double their_sum = 0;
  double gaps = 0;
  double logs = 0;
  for (size_t first = 0; first < expected.size(); first += stretch) {
    F32 ours = Zero(f32);
    F32 theirs = Zero(f32);
    F32 weighted_gaps = Zero(f32);
    F32 weighted_logs = Zero(f32);
    for (size_t i = first; i < std::min(first + stretch, expected.size()); i += Lanes(f32)) {
      const F32 floor = Set(f32, farthest);
      const F32 a = Max(Sub(load(expected, i, -INFINITY), Set(f32, our_best)), floor);
      const F32 b = Max(Sub(load(found, i, -INFINITY), Set(f32, their_best)), floor);
      const F32 weight = Exp(f32, a);
      ours = Add(ours, weight);
      theirs = Add(theirs, Exp(f32, b));
      weighted_gaps = MulAdd(weight, Sub(a, b), weighted_gaps);
      weighted_logs = MulAdd(weight, a, weighted_logs);
    }
    our_sum += sum_of(ours);
    their_sum += sum_of(theirs);
    gaps += sum_of(weighted_gaps);
    logs += sum_of(weighted_logs);
  }
  return {gaps / our_sum + std::log(their_sum / our_sum), std::log(our_sum) - logs / our_sum,
          std::ranges::find(expected, our_best) - expected.begin() ==
              std::ranges::find(found, their_best) - found.begin()};
}

}  // namespace tare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tare {

HWY_EXPORT(gaps_of);
HWY_EXPORT(divergence_of);

GapSums sum_gaps(std::span<const float> expected, std::span<const float> found, float share) {
  return HWY_DYNAMIC_DISPATCH(gaps_of)(expected, found, share);
}

RowDivergence row_divergence(std::span<const float> expected, std::span<const float> found) {
  return HWY_DYNAMIC_DISPATCH(divergence_of)(expected, found);
}

}  // namespace tare
#endif
