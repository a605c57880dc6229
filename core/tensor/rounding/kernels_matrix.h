// The inner loops of calibration and of the search for a block's grid, vectorized for the processor
// at hand.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/tensor/kernels.h"

namespace tare {

/// Floats within a larger matrix. Swapping the sizes and the strides transposes it.
struct MatrixView {
  const float* first = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  size_t row_stride = 0;
  size_t column_stride = 1;

  MatrixView transposed() const { return {first, columns, rows, column_stride, row_stride}; }
};

/// Blocks of weights are rounded this many at a time, one in each lane.
inline constexpr size_t side_by_side = 64;
using PerBlock = std::array<float, side_by_side>;

/// A value is its level, less the zero point, times the scale.
struct Grid {
  PerBlock scales{};
  PerBlock zeros{};
};

struct MatrixKernels {
  /// sum += factor × left × right, on one thread. The last bits depend on the processor.
  void (*add_product)(MatrixView left, MatrixView right, float factor, float* sum,
                      size_t sum_stride);
  /// The squared errors of rounding to the grid, in steps, each times its row's importance. They
  /// are the same bits on every processor.
  PerBlock (*grid_errors)(std::span<const PerBlock> values, std::span<const float> importance,
                          const Grid& grid, Levels levels);
  /// The nearest levels to `targets`, and the values that they stand for.
  void (*round_to_grid)(const PerBlock& targets, const Grid& grid, Levels levels, PerBlock& nearest,
                        PerBlock& restored);
  /// Adds each of `rows`, times its factor, to `sum`.
  void (*add_rows)(std::span<const PerBlock> rows, const float* factors, PerBlock& sum);
};

const MatrixKernels& matrix_kernels();

}  // namespace tare
