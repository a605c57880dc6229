#include "core/tensor/sparsity.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>

#include <fmt/format.h>

#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/remembered.h"

namespace tare {
namespace {

/// Orders as the magnitudes do, with NaN above all.
uint32_t magnitude_bits(float value) {
  return std::bit_cast<uint32_t>(value) & 0x7FFFFFFF;
}

uint32_t exact_rank_bits(const Tensor& tensor, uint64_t rank) {
  const Buffer<float> values(tensor.count());
  read_floats(tensor, 0, values.span());
  const auto place = values.span().begin() + static_cast<ptrdiff_t>(rank);
  std::ranges::nth_element(values.span(), place, {}, magnitude_bits);
  return magnitude_bits(*place);
}

uint32_t binned_rank_bits(const Tensor& tensor, uint64_t rank, Progress& progress) {
  // Leaves ten bits of mantissa, which is all that a float16 has.
  constexpr int dropped_bits = 13;
  std::vector<uint64_t> counts(size_t{1} << (31 - dropped_bits));
  std::mutex mutex;
  for_each_float_block(tensor, progress, [&](uint64_t /*first*/, std::span<float> values) {
    const std::lock_guard lock(mutex);
    for (const float value : values) ++counts[magnitude_bits(value) >> dropped_bits];
  });
  uint32_t bin = 0;
  for (uint64_t reached = counts[0]; reached <= rank; reached += counts[bin]) ++bin;
  return bin << dropped_bits;
}

void keep_two_of_four(std::span<const float> values, size_t stride, std::span<float> out) {
  for (size_t slab = 0; slab < values.size(); slab += 4 * stride) {
    for (size_t first = slab; first < slab + stride; ++first) {
      std::array<uint32_t, 4> sizes{};
      for (size_t i = 0; i < 4; ++i) sizes[i] = magnitude_bits(values[first + i * stride]);
      for (size_t i = 0; i < 4; ++i) {
        int ahead = 0;
        for (size_t j = 0; j < 4; ++j) ahead += sizes[j] + (j < i ? 1 : 0) > sizes[i] ? 1 : 0;
        out[first + i * stride] = ahead < 2 ? values[first + i * stride] : 0;
      }
    }
  }
}

/// Finds the n-th value that is not zero without reading all before it.
class NonZeros {
 public:
  NonZeros(TensorPtr dense, Progress& progress)
      : dense_(std::move(dense)), before_((dense_->count() + stretch - 1) / stretch + 1) {
    for_each_float_block(*dense_, progress, [&](uint64_t first, std::span<float> values) {
      for (size_t at = 0; at < values.size(); at += stretch) {
        const auto part = values.subspan(at, std::min(stretch, values.size() - at));
        before_[(first + at) / stretch + 1] = part.size() - kernels().extent(part).zeros;
      }
    });
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  uint64_t count() const { return before_.back(); }

  /// Calls `visit` with the place in the run, the index in the tensor and the value of each.
  template <typename Visit>
  void for_each(uint64_t first, size_t wanted, Visit visit) const {
    const uint64_t end = first + wanted;
    const Buffer<float> buffer(stretch);
    size_t part = std::ranges::upper_bound(before_, first) - before_.begin() - 1;
    for (; before_[part] < end; ++part) {
      if (before_[part] == before_[part + 1]) continue;
      const auto values =
          buffer.span().first(std::min<uint64_t>(stretch, dense_->count() - part * stretch));
      read_floats(*dense_, part * stretch, values);
      for (uint64_t i = 0, rank = before_[part]; i < values.size() && rank < end; ++i) {
        if (values[i] == 0) continue;
        if (rank >= first) visit(rank - first, part * stretch + i, values[i]);
        ++rank;
      }
    }
  }

 private:
  static constexpr size_t stretch = block_floats / 4;

  TensorPtr dense_;
  /// For each stretch, how many come before it; and last, all of them.
  std::vector<uint64_t> before_;
};

}  // namespace

double magnitude_at_share(const Tensor& tensor, double share, Progress& progress) {
  const auto rank = static_cast<uint64_t>(share * static_cast<double>(tensor.count()));
  if (rank == 0) return 0;
  if (rank >= tensor.count()) return INFINITY;
  return remembered(tensor, fmt::format("magnitude of rank {}", rank), [&] {
    const uint32_t bits = tensor.count() <= 8 * block_floats
                              ? exact_rank_bits(tensor, rank)
                              : binned_rank_bits(tensor, rank, progress);
    return double{std::bit_cast<float>(std::min(bits, magnitude_bits(INFINITY)))};
  });
}

LossyTensor zeroed_below(const TensorPtr& source, double threshold) {
  const auto apply = [threshold, type = source->type](
                         uint64_t /*first*/, std::span<const float> values,
                         std::span<std::byte> stored, std::span<float> seen) {
    kernels().zero_below(values, static_cast<float>(threshold), seen);
    store_floats(seen, type, stored);
  };
  return rounded(source,
                 {fmt::format("zeroing below {}", threshold), source->type, apply, 1, threshold});
}

LossyTensor two_of_four_zeroed(const TensorPtr& source, size_t axis) {
  const size_t stride = element_count(std::span(source->dims).subspan(axis + 1)).value_or(1);
  const auto apply = [stride, type = source->type](
                         uint64_t /*first*/, std::span<const float> values,
                         std::span<std::byte> stored, std::span<float> seen) {
    keep_two_of_four(values, stride, seen);
    store_floats(seen, type, stored);
  };
  return rounded(source, {fmt::format("2:4 on axis {}", axis), source->type, apply, 4 * stride});
}

SparseTensorPtr sparse_form(const TensorPtr& dense, Progress& progress) {
  const auto rest = std::make_shared<const NonZeros>(dense, progress);
  const size_t width = bit_width(dense->type) / 8;
  // A sparse tensor is two tensors within a Constant node, each with a header.
  constexpr uint64_t overhead_bytes = 128;
  if (rest->count() * (width + sizeof(int64_t)) + overhead_bytes >= dense->bytes()) return nullptr;

  const auto values = [rest, width, type = dense->type](uint64_t offset, std::span<std::byte> out) {
    const Buffer<float> kept(out.size() / width);
    rest->for_each(
        offset / width, out.size() / width,
        [&](size_t place, uint64_t /*index*/, float value) { kept.span()[place] = value; });
    store_floats(kept.span(), type, out);
  };
  const auto indices = [rest](uint64_t offset, std::span<std::byte> out) {
    const std::span<uint64_t> kept = elements_of<uint64_t>(out);
    rest->for_each(offset / sizeof(int64_t), kept.size(),
                   [&](size_t place, uint64_t index, float /*value*/) { kept[place] = index; });
  };
  const auto list = [&](ElementType type, const ByteSource& source) {
    const size_t bytes = bit_width(type) / 8;
    // Embedded, because neither ONNX's checker nor every runtime reads a sparse tensor's data file.
    return std::make_shared<const Tensor>(
        Tensor{type,
               {static_cast<int64_t>(rest->count())},
               generated_payload(rest->count() * bytes, bytes, 4 * chunk_bytes, source),
               Tensor::Storage::raw});
  };
  return std::make_shared<const SparseTensor>(
      SparseTensor{list(dense->type, values), list(ElementType::int64, indices), dense->dims});
}

}  // namespace tare
