#include "core/tensor/quantization.h"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <mutex>

#include <fmt/format.h>

#include "core/base/os/spill.h"
#include "core/base/parallel.h"
#include "core/tensor/floats.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/remembered.h"
#include "core/tensor/scale_layout.h"

namespace tare {
namespace {

class ScaleFinder {
 public:
  ScaleFinder(const Tensor& source, Grouping grouping, Levels levels)
      : source_(source),
        layout_(source.dims, grouping),
        levels_(levels),
        width_(bit_width(source.type) / 8),
        dims_(grouping.scale_dims(source.dims)),
        count_(element_count(dims_).value_or(0)),
        found_(std::make_shared<Spill>(count_ * width_)),
        channels_(layout_.is_local() ? 0 : count_) {}

  /// Null if some value is not finite.
  TensorPtr run(Progress& progress) {
    constexpr uint64_t share = 16 * block_floats;
    const uint64_t count = source_.count();
    parallel_for((count + share - 1) / share, [&](size_t task) {
      scan(layout_.next_boundary(task * share),
           layout_.next_boundary(std::min(count, (task + 1) * share)), progress);
    });
    if (!finite_) return nullptr;
    if (!layout_.is_local()) store(0, channels_);
    return spilled_tensor(source_.type, dims_, found_);
  }

 private:
  void scan(uint64_t begin, uint64_t end, Progress& progress) {
    if (begin == end || !finite_) return;
    const Kernels& run_on = kernels();
    const std::pair<uint64_t, size_t> used = layout_.scales_of(begin, end - begin);
    std::vector<float> scales(used.second);
    const Buffer<float> buffer(std::min<uint64_t>(block_floats, end - begin));
    for (uint64_t first = begin; first < end && finite_; first += block_floats) {
      const auto values = buffer.span().first(std::min<uint64_t>(block_floats, end - first));
      read_floats(source_, first, values);
      const Extent extent = run_on.extent(values);
      if (extent.nans + extent.infinities > 0) finite_ = false;
      layout_.for_each_run(first, values.size(), [&](const ScaleRun& run) {
        const auto part = values.subspan(run.offset, run.count);
        float* scale = &scales[run.scale - used.first];
        if (run.shares_scale) {
          *scale = std::max(*scale, run_on.needed_scale(part, levels_));
        } else {
          run_on.raise_scales(part, levels_, {scale, run.count});
        }
      });
      progress.advance(values.size() * width_);
    }
    if (layout_.is_local()) return store(used.first, scales);
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < scales.size(); ++i)
      channels_[used.first + i] = std::max(channels_[used.first + i], scales[i]);
  }

  void store(uint64_t first, std::span<float> scales) {
    // A scale is never 0, and never so large that a level times it overflows.
    const bool is_half = source_.type == ElementType::float16;
    const float least = is_half ? 0x1p-24F : FLT_MIN;
    const float most =
        (is_half ? largest_half : FLT_MAX) / static_cast<float>(-levels_.least) * 0.999F;
    for (float& scale : scales) scale = std::clamp(scale, least, most);
    const Buffer<std::byte> bytes(scales.size() * width_);
    store_floats(scales, source_.type, bytes.span());
    found_->write(first * width_, bytes.span());
  }

  const Tensor& source_;
  ScaleLayout layout_;
  Levels levels_;
  size_t width_;
  Dims dims_;
  uint64_t count_;
  std::shared_ptr<Spill> found_;
  std::mutex mutex_;
  /// Unlike a block or a row, a column is spread over the shares of several threads.
  std::vector<float> channels_;
  std::atomic<bool> finite_ = true;
};

}  // namespace

Dims Grouping::scale_dims(const Dims& dims) const {
  if (block == 0) return {dims[axis]};
  Dims result = dims;
  result[axis] = static_cast<int64_t>((dims[axis] + block - 1) / block);
  return result;
}

std::optional<Quantized> quantized(const TensorPtr& source, Grouping grouping, Levels levels,
                                   Progress& progress) {
  const std::string name =
      fmt::format("levels to {}, axis {}, block {}", levels.most, grouping.axis, grouping.block);
  const TensorPtr scales = remembered(
      *source, name, [&] { return ScaleFinder(*source, grouping, levels).run(progress); });
  if (!scales) return std::nullopt;
  const auto apply = [scales, levels, layout = ScaleLayout(source->dims, grouping)](
                         uint64_t first, std::span<const float> values, std::span<std::byte> stored,
                         std::span<float> seen) {
    // Each value's scale is laid out where what a runtime sees then replaces it.
    layout.spread(*scales, first, seen);
    kernels().quantize(values, seen, levels, elements_of<int8_t>(stored), seen);
  };
  return Quantized{rounded(source, {name, ElementType::int8, apply}), scales};
}

TensorPtr restored(const Quantized& data, Grouping grouping, ElementType type) {
  const TensorPtr& levels = data.levels.tensor;
  const size_t width = bit_width(type) / 8;
  const auto fill = [data, type, width, layout = ScaleLayout(levels->dims, grouping)](
                        uint64_t offset, std::span<std::byte> out) {
    const uint64_t first = offset / width;
    const Buffer<int8_t> own(out.size() / width);
    const Buffer<float> values(own.span().size());
    std::vector<float> zeros(own.span().size());
    data.levels.tensor->data->read(first, std::as_writable_bytes(own.span()));
    layout.spread(*data.scales, first, values.span());
    if (data.zero_points) layout.spread(*data.zero_points, first, zeros);
    for (size_t i = 0; i < zeros.size(); ++i)
      values.span()[i] *= static_cast<float>(own.span()[i]) - zeros[i];
    store_floats(values.span(), type, out);
  };
  return make_tensor(type, levels->dims,
                     generated_payload(levels->count() * width, width, chunk_bytes, fill));
}

TensorPtr unsigned_levels(const TensorPtr& levels) {
  const auto fill = [levels](uint64_t offset, std::span<std::byte> out) {
    levels->data->read(offset, out);
    for (std::byte& level : out) level ^= std::byte{unsigned_zero};
  };
  return make_tensor(ElementType::uint8, levels->dims,
                     generated_payload(levels->count(), 1, chunk_bytes, fill));
}

TensorPtr packed_int4(const TensorPtr& levels) {
  const auto fill = [levels](uint64_t offset, std::span<std::byte> out) {
    const Buffer<int8_t> pairs(2 * out.size());
    pairs.span().back() = 0;
    const size_t count = std::min<uint64_t>(2 * out.size(), levels->count() - 2 * offset);
    levels->data->read(2 * offset, std::as_writable_bytes(pairs.span().first(count)));
    kernels().pack_nibbles(pairs.span(), 0, elements_of<uint8_t>(out));
  };
  return make_tensor(ElementType::int4, levels->dims,
                     generated_payload((levels->count() + 1) / 2, 1, block_floats, fill));
}

TensorPtr packed_blocks(const TensorPtr& levels, uint64_t block) {
  const auto rows = static_cast<uint64_t>(levels->dims[0]);
  const auto columns = static_cast<uint64_t>(levels->dims[1]);
  const uint64_t padded = (columns + block - 1) / block * block;
  const auto fill = [=](uint64_t offset, std::span<std::byte> out) {
    const uint64_t count = 2 * out.size() / padded;
    const Buffer<int8_t> dense(count * columns);
    levels->data->read(2 * offset / padded * columns, std::as_writable_bytes(dense.span()));
    std::vector<int8_t> row(padded);
    for (uint64_t i = 0; i < count; ++i) {
      std::copy_n(&dense.span()[i * columns], columns, row.begin());
      kernels().pack_nibbles(row, 0x88,
                             elements_of<uint8_t>(out.subspan(i * padded / 2, padded / 2)));
    }
  };
  // The levels may be a transpose, which takes one read of each source row however little is asked.
  constexpr size_t bytes_at_once = size_t{2} << 20;
  return make_tensor(
      ElementType::uint8,
      {levels->dims[0], static_cast<int64_t>(padded / block), static_cast<int64_t>(block / 2)},
      generated_payload(rows * padded / 2, padded / 2, bytes_at_once, fill));
}

}  // namespace tare
