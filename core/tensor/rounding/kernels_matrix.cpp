#include "core/tensor/rounding/kernels_matrix.h"

#include <algorithm>
#include <vector>

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tensor/rounding/kernels_matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tare::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;

constexpr size_t most_floats = 16;
constexpr CappedTag<float, most_floats> floats;
using FloatLanes = Vec<decltype(floats)>;

/// A tile of the sum is this many rows by two vectors, which fills the registers of AVX2.
constexpr size_t tile_rows = 6;
/// Packed panels of these sizes stay in the first and the second cache.
constexpr size_t panel_depth = 256;
constexpr size_t panel_columns = 256;

/// Copies `width` columns so that each row follows the one before, with zeros past the edge.
void pack(const MatrixView& from, size_t row, size_t depth, size_t column, size_t width,
          float* HWY_RESTRICT to) {
  const size_t present = std::min(width, from.columns - column);
  const float* first = from.first + row * from.row_stride + column * from.column_stride;
  if (present < width) std::fill_n(to, depth * width, 0.0F);
  if (from.column_stride == 1 && present == 2 * Lanes(floats)) {
    for (size_t k = 0; k < depth; ++k) {
      for (const size_t half : {size_t{0}, Lanes(floats)})
        StoreU(LoadU(floats, first + k * from.row_stride + half), floats, to + k * width + half);
    }
    return;
  }
  for (size_t k = 0; k < depth; ++k) {
    for (size_t i = 0; i < present; ++i)
      to[k * width + i] = first[k * from.row_stride + i * from.column_stride];
  }
}

HWY_INLINE void add_tile(const float* left, const float* right, size_t depth, float factor,
                         float* sum, size_t sum_stride) {
  const size_t lanes = Lanes(floats);
  FloatLanes sums[tile_rows][2];
  for (auto& row : sums) row[0] = row[1] = Zero(floats);
  for (size_t k = 0; k < depth; ++k, left += tile_rows, right += 2 * lanes) {
    const FloatLanes first = LoadU(floats, right);
    const FloatLanes second = LoadU(floats, right + lanes);
    HWY_UNROLL(6)
    for (size_t row = 0; row < tile_rows; ++row) {
      const FloatLanes own = Set(floats, left[row]);
      sums[row][0] = MulAdd(own, first, sums[row][0]);
      sums[row][1] = MulAdd(own, second, sums[row][1]);
    }
  }
  HWY_UNROLL(6)
  for (size_t row = 0; row < tile_rows; ++row) {
    float* to = sum + row * sum_stride;
    StoreU(MulAdd(sums[row][0], Set(floats, factor), LoadU(floats, to)), floats, to);
    StoreU(MulAdd(sums[row][1], Set(floats, factor), LoadU(floats, to + lanes)), floats,
           to + lanes);
  }
}

void add_product(MatrixView left, MatrixView right, float factor, float* sum, size_t sum_stride) {
  const size_t tile_columns = 2 * Lanes(floats);
  thread_local std::vector<float> panel(panel_depth * panel_columns);
  float strip[panel_depth * tile_rows];
  for (size_t k = 0; k < left.columns; k += panel_depth) {
    const size_t depth = std::min(panel_depth, left.columns - k);
    for (size_t column = 0; column < right.columns; column += panel_columns) {
      const size_t width = std::min(panel_columns, right.columns - column);
      for (size_t at = 0; at < width; at += tile_columns)
        pack(right, k, depth, column + at, tile_columns, &panel[at * depth]);
      for (size_t row = 0; row < left.rows; row += tile_rows) {
        pack(left.transposed(), k, depth, row, tile_rows, strip);
        const size_t height = std::min(tile_rows, left.rows - row);
        for (size_t at = 0; at < width; at += tile_columns) {
          float* to = sum + row * sum_stride + column + at;
          if (height == tile_rows && at + tile_columns <= width) {
            add_tile(strip, &panel[at * depth], depth, factor, to, sum_stride);
            continue;
          }
          float edge[tile_rows][2 * most_floats] = {};
          add_tile(strip, &panel[at * depth], depth, factor, edge[0], 2 * most_floats);
          for (size_t i = 0; i < height; ++i) {
            for (size_t j = 0; j < std::min(tile_columns, width - at); ++j)
              to[i * sum_stride + j] += edge[i][j];
          }
        }
      }
    }
  }
}

HWY_INLINE FloatLanes nearest_level(FloatLanes exact, Levels levels) {
  return Round(Min(Max(exact, Set(floats, static_cast<float>(levels.least))),
                   Set(floats, static_cast<float>(levels.most))));
}

PerBlock grid_errors(std::span<const PerBlock> values, std::span<const float> importance,
                     const Grid& grid, Levels levels) {
  PerBlock sums{};
  for (size_t at = 0; at < side_by_side; at += Lanes(floats)) {
    const FloatLanes inverse = Div(Set(floats, 1.0F), LoadU(floats, &grid.scales[at]));
    const FloatLanes zero = LoadU(floats, &grid.zeros[at]);
    FloatLanes sum = Zero(floats);
    for (size_t row = 0; row < values.size(); ++row) {
      const FloatLanes exact = Add(Mul(LoadU(floats, &values[row][at]), inverse), zero);
      const FloatLanes gap = Sub(nearest_level(exact, levels), exact);
      sum = Add(sum, Mul(Mul(gap, gap), Set(floats, importance[row])));
    }
    StoreU(sum, floats, &sums[at]);
  }
  return sums;
}

void round_to_grid(const PerBlock& targets, const Grid& grid, Levels levels, PerBlock& nearest,
                   PerBlock& restored) {
  for (size_t at = 0; at < side_by_side; at += Lanes(floats)) {
    const FloatLanes scale = LoadU(floats, &grid.scales[at]);
    const FloatLanes zero = LoadU(floats, &grid.zeros[at]);
    const FloatLanes level =
        nearest_level(Add(Div(LoadU(floats, &targets[at]), scale), zero), levels);
    StoreU(level, floats, &nearest[at]);
    StoreU(Mul(Sub(level, zero), scale), floats, &restored[at]);
  }
}

void add_rows(std::span<const PerBlock> rows, const float* factors, PerBlock& sum) {
  // Several sums at once hide how long each addition takes.
  constexpr size_t at_once = 4;
  const size_t lanes = Lanes(floats);
  for (size_t at = 0; at < side_by_side; at += at_once * lanes) {
    FloatLanes sums[at_once];
    for (size_t i = 0; i < at_once; ++i) sums[i] = LoadU(floats, &sum[at + i * lanes]);
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < at_once; ++i)
        sums[i] =
            MulAdd(Set(floats, factors[row]), LoadU(floats, &rows[row][at + i * lanes]), sums[i]);
    }
    for (size_t i = 0; i < at_once; ++i) StoreU(sums[i], floats, &sum[at + i * lanes]);
  }
}

}  // namespace

const MatrixKernels* matrix_kernel_table() {
  static constexpr MatrixKernels table{add_product, grid_errors, round_to_grid, add_rows};
  return &table;
}

}  // namespace tare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tare {

HWY_EXPORT(matrix_kernel_table);

const MatrixKernels& matrix_kernels() {
  return *HWY_DYNAMIC_DISPATCH(matrix_kernel_table)();
}

}  // namespace tare
#endif
