#include "core/tensor/block_search.h"

#include <atomic>
#include <cfloat>

#include <fmt/format.h>

#include "core/base/os/spill.h"
#include "core/base/parallel.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/remembered.h"
#include "core/tensor/scale_layout.h"

namespace tare {
namespace {

/// Blocks are searched this many at a time, side by side, so that the loops vectorize.
constexpr size_t side_by_side = 64;
using PerBlock = std::array<float, side_by_side>;

/// To the nearest whole number within the levels. Adding 1.5 × 2²³ drops the fraction, ties to
/// even.
float nearest_level(float value, float least, float most) {
  const float limited = value < least ? least : value;
  return ((limited > most ? most : limited) + 0x1.8p23F) - 0x1.8p23F;
}

struct Grid {
  PerBlock scales{};
  PerBlock zeros{};
};

struct Grids {
  TensorPtr scales;
  TensorPtr zero_points;
};

class GridSearch {
 public:
  GridSearch(const Tensor& matrix, Grouping grouping, BlockLevels kind, ElementType scale_type)
      : matrix_(matrix),
        block_(grouping.block),
        stride_(grouping.axis == 0 ? matrix.dims[1] : 1),
        kind_(kind),
        has_zeros_(kind == BlockLevels::four_bits_with_zero_point),
        scale_type_(scale_type),
        dims_(grouping.scale_dims(matrix.dims)),
        count_(matrix.count() / block_),
        scales_(std::make_shared<Spill>(packed_bytes(scale_type, count_))),
        zeros_(std::make_shared<Spill>(has_zeros_ ? count_ : 0)) {}

  /// Without scales if some value is not finite.
  Grids run(Progress& progress) {
    // No block crosses the end of a slab.
    const uint64_t slab = block_ * stride_;
    const uint64_t share = std::max<uint64_t>(1, 4 * block_floats / slab) * slab;
    parallel_for((matrix_.count() + share - 1) / share, [&](size_t task) {
      scan(task * share, std::min(share, matrix_.count() - task * share), progress);
    });
    if (!is_finite_) return {};
    const auto tensor = [&](ElementType type, const std::shared_ptr<Spill>& bytes) {
      const auto read = [bytes](uint64_t offset, std::span<std::byte> out) {
        bytes->read(offset, out);
      };
      return make_tensor(type, dims_,
                         generated_payload(packed_bytes(type, count_), 1, chunk_bytes, read));
    };
    return {tensor(scale_type_, scales_), has_zeros_ ? tensor(ElementType::int8, zeros_) : nullptr};
  }

  /// Whether float16 has the range and the digits for the largest scales.
  bool suits_half() const { return has_normal_half_ && !exceeds_half_; }

 private:
  void scan(uint64_t first, size_t count, Progress& progress) {
    const Buffer<float> buffer(count);
    read_floats(matrix_, first, buffer.span());
    const Extent extent = kernels().extent(buffer.span());
    // A range beyond this would overflow.
    if (extent.nans + extent.infinities > 0 || std::max(-extent.least, extent.most) > FLT_MAX / 4)
      is_finite_ = false;
    const size_t blocks = count / block_;
    std::vector<float> scales(blocks);
    std::vector<int8_t> zeros(blocks);
    std::vector<PerBlock> values(block_);
    for (size_t start = 0; start < blocks && is_finite_; start += side_by_side) {
      const size_t width = std::min(side_by_side, blocks - start);
      for (size_t i = 0; i < side_by_side; ++i) {
        const size_t own = start + std::min(i, width - 1);
        const float* from = &buffer.span()[own / stride_ * block_ * stride_ + own % stride_];
        for (size_t place = 0; place < block_; ++place) values[place][i] = from[place * stride_];
      }
      const Grid grid = best_grid(values);
      for (size_t i = 0; i < width; ++i) {
        scales[start + i] = grid.scales[i];
        zeros[start + i] = static_cast<int8_t>(grid.zeros[i]);
      }
    }
    const Buffer<std::byte> bytes(packed_bytes(scale_type_, blocks));
    store_floats(scales, scale_type_, bytes.span());
    scales_->write(packed_bytes(scale_type_, first / block_), bytes.span());
    if (has_zeros_) zeros_->write(first / block_, std::as_bytes(std::span(zeros)));
    progress.advance(packed_bytes(matrix_.type, count));
  }

  /// Rounds them as they will be stored, so that the search judges the grid that a runtime sees.
  void make_storable(PerBlock& scales) {
    const float largest = std::ranges::max(scales);
    if (largest >= least_normal_half) has_normal_half_ = true;
    if (largest > largest_half) exceeds_half_ = true;
    const bool is_half = scale_type_ == ElementType::float16;
    for (float& scale : scales) scale = std::max(scale, is_half ? 0x1p-24F : FLT_MIN);
    if (!is_half) return;
    std::array<uint16_t, side_by_side> halves{};
    kernels().to_half(scales, halves);
    kernels().from_half(halves, scales);
  }

  Grid best_grid(std::span<const PerBlock> values) {
    PerBlock low{};
    PerBlock high{};
    for (const PerBlock& row : values) {
      for (size_t i = 0; i < side_by_side; ++i) {
        low[i] = row[i] < low[i] ? row[i] : low[i];
        high[i] = row[i] > high[i] ? row[i] : high[i];
      }
    }
    Grid best;
    if (kind_ == BlockLevels::eight_bits) {
      for (size_t i = 0; i < side_by_side; ++i)
        best.scales[i] = std::max(-low[i], high[i]) / int8_levels.most;
      make_storable(best.scales);
      return best;
    }
    PerBlock least_errors;
    least_errors.fill(INFINITY);
    // From the whole range and a little more, down to three quarters of it.
    for (int step = 0; step <= 10; ++step) {
      Grid grid;
      const float share = 1.06F - 0.03F * static_cast<float>(step);
      for (size_t i = 0; i < side_by_side; ++i)
        grid.scales[i] =
            share * (has_zeros_ ? (high[i] - low[i]) / 15 : std::max(-low[i] / 8, high[i] / 7));
      make_storable(grid.scales);
      for (size_t i = 0; has_zeros_ && i < side_by_side; ++i)
        grid.zeros[i] = nearest_level(-0.5F - (low[i] + high[i]) / 2 / grid.scales[i], -8, 7);
      const PerBlock errors = errors_of(values, grid, low, high);
      for (size_t i = 0; i < side_by_side; ++i) {
        if (errors[i] >= least_errors[i]) continue;
        least_errors[i] = errors[i];
        best.scales[i] = grid.scales[i];
        best.zeros[i] = grid.zeros[i];
      }
    }
    return best;
  }

  /// Squared, and in units of each block's range, so that they neither overflow nor vanish.
  static PerBlock errors_of(std::span<const PerBlock> values, const Grid& grid, const PerBlock& low,
                            const PerBlock& high) {
    PerBlock inverses;
    for (size_t i = 0; i < side_by_side; ++i) inverses[i] = 1 / grid.scales[i];
    PerBlock sums{};
    for (const PerBlock& row : values) {
      for (size_t i = 0; i < side_by_side; ++i) {
        const float exact = row[i] * inverses[i] + grid.zeros[i];
        const float gap = nearest_level(exact, -8, 7) - exact;
        sums[i] += gap * gap;
      }
    }
    for (size_t i = 0; i < side_by_side; ++i) {
      const float step = grid.scales[i] / std::max(high[i] - low[i], grid.scales[i]);
      sums[i] *= step * step;
    }
    return sums;
  }

  const Tensor& matrix_;
  uint64_t block_;
  /// From one value of a block to the next.
  uint64_t stride_;
  BlockLevels kind_;
  bool has_zeros_;
  ElementType scale_type_;
  Dims dims_;
  uint64_t count_;
  std::shared_ptr<Spill> scales_;
  std::shared_ptr<Spill> zeros_;
  std::atomic<bool> is_finite_ = true;
  std::atomic<bool> has_normal_half_ = false;
  std::atomic<bool> exceeds_half_ = false;
};

}  // namespace

std::optional<Quantized> quantized_by_search(const TensorPtr& matrix, Grouping grouping,
                                             BlockLevels kind, Progress& progress) {
  const std::string name = fmt::format("searched levels {}, axis {}, block {}",
                                       static_cast<int>(kind), grouping.axis, grouping.block);
  const Grids grids = remembered(*matrix, name, [&] {
    GridSearch search(*matrix, grouping, kind, ElementType::float16);
    Grids found = search.run(progress);
    if (!found.scales || search.suits_half() || matrix->type == ElementType::float16) return found;
    return GridSearch(*matrix, grouping, kind, ElementType::float32).run(progress);
  });
  if (!grids.scales) return std::nullopt;
  const auto apply = [grids, kind, layout = ScaleLayout(matrix->dims, grouping)](
                         uint64_t first, std::span<const float> values, std::span<std::byte> stored,
                         std::span<float> seen) {
    const std::span levels = elements_of<int8_t>(stored);
    layout.spread(*grids.scales, first, seen);
    if (!grids.zero_points)
      return kernels().quantize(
          values, seen, kind == BlockLevels::eight_bits ? int8_levels : int4_levels, levels, seen);
    const Buffer<float> zeros(values.size());
    layout.spread(*grids.zero_points, first, zeros.span());
    for (size_t i = 0; i < values.size(); ++i) {
      const float level = nearest_level(values[i] / seen[i] + zeros.span()[i], -8, 7);
      levels[i] = static_cast<int8_t>(level);
      seen[i] *= level - zeros.span()[i];
    }
  };
  return Quantized{rounded(matrix, {name, ElementType::int8, apply}), grids.scales,
                   grids.zero_points};
}

}  // namespace tare
