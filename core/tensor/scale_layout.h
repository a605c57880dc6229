// Which scale of a quantized tensor belongs to which of its elements.
#pragma once

#include <algorithm>

#include "core/tensor/floats.h"
#include "core/tensor/quantization.h"

namespace tare {

/// Neighbouring elements whose scales are one and the same, or else neighbours too.
struct ScaleRun {
  size_t offset = 0;
  size_t count = 0;
  uint64_t scale = 0;
  bool shares_scale = false;
};

/// A tensor seen as outer × length × inner, with the grouping's axis in the middle.
class ScaleLayout {
 public:
  ScaleLayout(const Dims& dims, Grouping grouping)
      : length_(dims[grouping.axis]),
        inner_(element_count(std::span(dims).subspan(grouping.axis + 1)).value_or(0)),
        block_(grouping.block),
        blocks_(block_ == 0 ? 0 : (length_ + block_ - 1) / block_),
        is_by_row_(grouping.axis == 0) {}

  template <typename Visit>
  void for_each_run(uint64_t first, size_t count, Visit visit) const {
    uint64_t within = first % inner_;
    uint64_t along = first / inner_ % length_;
    uint64_t outer = first / inner_ / length_;
    for (size_t offset = 0; offset < count;) {
      const uint64_t rest = inner_ > 1    ? inner_ - within
                            : block_ == 0 ? length_ - along
                                          : std::min(block_ - along % block_, length_ - along);
      const uint64_t scale =
          block_ == 0 ? along : (outer * blocks_ + along / block_) * inner_ + within;
      visit(ScaleRun{offset, std::min<uint64_t>(rest, count - offset), scale,
                     (block_ == 0) == (inner_ > 1)});
      offset += rest;
      within = 0;
      along += inner_ > 1 ? 1 : rest;
      if (along == length_) {
        along = 0;
        ++outer;
      }
    }
  }

  /// The first scale that these elements use, and how many there are up to the last.
  std::pair<uint64_t, size_t> scales_of(uint64_t first, size_t count) const {
    uint64_t least = UINT64_MAX;
    uint64_t end = 0;
    for_each_run(first, count, [&](const ScaleRun& run) {
      least = std::min(least, run.scale);
      end = std::max(end, run.scale + (run.shares_scale ? 1 : run.count));
    });
    return {least, end - least};
  }

  /// Whether the values of one scale lie close together, as those of a block or of a row do.
  bool is_local() const { return block_ > 0 || is_by_row_; }

  /// The first place from `index` on that no such group crosses.
  uint64_t next_boundary(uint64_t index) const {
    if (block_ == 0) return is_by_row_ ? (index + inner_ - 1) / inner_ * inner_ : index;
    const uint64_t plane = length_ * inner_;
    const uint64_t slab = block_ * inner_;
    return index / plane * plane + std::min(plane, (index % plane + slab - 1) / slab * slab);
  }

  /// Gives each element from `first` on its own of `per_group`, which has one number for each
  /// scale.
  void spread(const Tensor& per_group, uint64_t first, std::span<float> out) const {
    const std::pair<uint64_t, size_t> used = scales_of(first, out.size());
    const Buffer<float> distinct(used.second);
    read_floats(per_group, used.first, distinct.span());
    for_each_run(first, out.size(), [&](const ScaleRun& run) {
      const float* own = &distinct.span()[run.scale - used.first];
      if (run.shares_scale) {
        std::fill_n(&out[run.offset], run.count, *own);
      } else {
        std::copy_n(own, run.count, &out[run.offset]);
      }
    });
  }

 private:
  uint64_t length_;
  uint64_t inner_;
  uint64_t block_;
  uint64_t blocks_;
  bool is_by_row_;
};

}  // namespace tare
