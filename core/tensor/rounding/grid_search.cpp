#include "core/tensor/rounding/grid_search.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tare {
namespace {

void make_storable(PerBlock& scales, ElementType type) {
  const bool is_half = type == ElementType::float16;
  for (float& scale : scales) scale = std::max(scale, is_half ? 0x1p-24F : FLT_MIN);
  if (!is_half) return;
  std::array<uint16_t, side_by_side> halves{};
  kernels().to_half(scales, halves);
  kernels().from_half(halves, scales);
}

}  // namespace

Levels levels_of(GridKind kind) {
  if (kind == GridKind::eight_bits) return {-127, 127};
  return kind == GridKind::seven_bits ? Levels{-64, 64} : Levels{-8, 7};
}

Grid best_grid(std::span<const PerBlock> values, std::span<const float> importance, GridKind kind,
               ElementType scale_type) {
  PerBlock low{};
  PerBlock high{};
  for (const PerBlock& row : values) {
    for (size_t i = 0; i < side_by_side; ++i) {
      low[i] = row[i] < low[i] ? row[i] : low[i];
      high[i] = row[i] > high[i] ? row[i] : high[i];
    }
  }
  const Levels levels = levels_of(kind);
  const bool has_zeros = kind == GridKind::four_bits_with_zero_point;
  PerBlock whole;
  PerBlock middles;
  for (size_t i = 0; i < side_by_side; ++i) {
    whole[i] = has_zeros ? (high[i] - low[i]) / static_cast<float>(levels.most - levels.least)
                         : std::max(low[i] / static_cast<float>(levels.least),
                                    high[i] / static_cast<float>(levels.most));
    middles[i] = -(low[i] + high[i]) / 2;
  }
  Grid best{whole};
  make_storable(best.scales, scale_type);
  if (kind >= GridKind::seven_bits) return best;

  const PerBlock units = best.scales;
  PerBlock least_errors;
  least_errors.fill(INFINITY);
  // From the whole range and a little more, down to three quarters of it.
  for (int step = 0; step <= 10; ++step) {
    Grid grid;
    const float share = 1.06F - 0.03F * static_cast<float>(step);
    for (size_t i = 0; i < side_by_side; ++i) grid.scales[i] = share * whole[i];
    make_storable(grid.scales, scale_type);
    if (has_zeros) {
      // The zero point is the level that puts the middle of the range at the middle of the levels.
      Grid centred{grid.scales};
      centred.zeros.fill(-0.5F);
      PerBlock ignored;
      matrix_kernels().round_to_grid(middles, centred, levels, grid.zeros, ignored);
    }
    const PerBlock errors = matrix_kernels().grid_errors(values, importance, grid, levels);
    for (size_t i = 0; i < side_by_side; ++i) {
      const float size = grid.scales[i] / units[i];
      const float error = errors[i] * size * size;
      const bool is_better = error < least_errors[i];
      least_errors[i] = is_better ? error : least_errors[i];
      best.scales[i] = is_better ? grid.scales[i] : best.scales[i];
      best.zeros[i] = is_better ? grid.zeros[i] : best.zeros[i];
    }
  }
  return best;
}

bool half_holds_scales(float largest, GridKind kind) {
  const float scale = largest / static_cast<float>(levels_of(kind).most);
  return scale >= least_normal_half && scale <= largest_half / 2;
}

}  // namespace tare
