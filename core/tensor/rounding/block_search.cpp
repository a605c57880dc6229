#include "core/tensor/rounding/block_search.h"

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

struct Grids {
  TensorPtr scales;
  TensorPtr zero_points;
};

class GridSearch {
 public:
  GridSearch(const Tensor& matrix, Grouping grouping, GridKind kind, ElementType scale_type)
      : matrix_(matrix),
        block_(grouping.block),
        stride_(grouping.axis == 0 ? matrix.dims[1] : 1),
        kind_(kind),
        has_zeros_(kind == GridKind::four_bits_with_zero_point),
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
    return {spilled_tensor(scale_type_, dims_, scales_),
            has_zeros_ ? spilled_tensor(ElementType::int8, dims_, zeros_) : nullptr};
  }

  float largest() const { return largest_; }

 private:
  void scan(uint64_t first, size_t count, Progress& progress) {
    const Buffer<float> buffer(count);
    read_floats(matrix_, first, buffer.span());
    const Extent extent = kernels().extent(buffer.span());
    // A range beyond this would overflow.
    if (extent.nans + extent.infinities > 0 || std::max(-extent.least, extent.most) > FLT_MAX / 4)
      is_finite_ = false;
    const float own_largest = std::max(-extent.least, extent.most);
    for (float known = largest_; known < own_largest;)
      largest_.compare_exchange_weak(known, own_largest);
    const std::vector<float> importance(block_, 1);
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
      const Grid grid = best_grid(values, importance, kind_, scale_type_);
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

  const Tensor& matrix_;
  uint64_t block_;
  /// From one value of a block to the next.
  uint64_t stride_;
  GridKind kind_;
  bool has_zeros_;
  ElementType scale_type_;
  Dims dims_;
  uint64_t count_;
  std::shared_ptr<Spill> scales_;
  std::shared_ptr<Spill> zeros_;
  std::atomic<bool> is_finite_ = true;
  std::atomic<float> largest_ = 0;
};

}  // namespace

std::optional<Quantized> quantized_by_search(const TensorPtr& matrix, Grouping grouping,
                                             GridKind kind, Progress& progress) {
  const std::string name = fmt::format("searched levels {}, axis {}, block {}",
                                       static_cast<int>(kind), grouping.axis, grouping.block);
  const Grids grids = remembered(*matrix, name, [&] {
    GridSearch search(*matrix, grouping, kind, ElementType::float16);
    Grids found = search.run(progress);
    if (!found.scales || half_holds_scales(search.largest(), kind) ||
        matrix->type == ElementType::float16)
      return found;
    return GridSearch(*matrix, grouping, kind, ElementType::float32).run(progress);
  });
  if (!grids.scales) return std::nullopt;
  const auto apply = [grids, kind, layout = ScaleLayout(matrix->dims, grouping)](
                         uint64_t first, std::span<const float> values, std::span<std::byte> stored,
                         std::span<float> seen) {
    const std::span levels = elements_of<int8_t>(stored);
    layout.spread(*grids.scales, first, seen);
    if (!grids.zero_points) return kernels().quantize(values, seen, levels_of(kind), levels, seen);
    const Buffer<float> zeros(values.size());
    layout.spread(*grids.zero_points, first, zeros.span());
    Grid grid;
    grid.scales.fill(1);
    PerBlock targets{};
    PerBlock nearest;
    PerBlock restored;
    for (size_t at = 0; at < values.size(); at += side_by_side) {
      const size_t count = std::min(side_by_side, values.size() - at);
      std::copy_n(&values[at], count, targets.begin());
      std::copy_n(&seen[at], count, grid.scales.begin());
      std::copy_n(&zeros.span()[at], count, grid.zeros.begin());
      matrix_kernels().round_to_grid(targets, grid, levels_of(kind), nearest, restored);
      std::copy_n(nearest.begin(), count, &levels[at]);
      std::copy_n(restored.begin(), count, &seen[at]);
    }
  };
  return Quantized{rounded(matrix, {name, ElementType::int8, apply}), grids.scales,
                   grids.zero_points};
}

}  // namespace tare
