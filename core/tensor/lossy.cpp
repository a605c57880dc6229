#include "core/tensor/lossy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/base/parallel.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/remembered.h"

namespace tare {
namespace {

/// Counts each element once, in whatever order and however often it is read.
class Tally {
 public:
  Tally(TensorPtr source, const Rounding& rounding)
      : source_(std::move(source)),
        question_("loss by " + rounding.name),
        threshold_(rounding.threshold) {
    if (const auto known = recalled<LossFigures>(*source_, question_)) figures_ = *known;
  }

  void add(uint64_t first, std::span<const float> before, std::span<const float> after) {
    for (const auto& [from, to] : claim(first, first + before.size())) {
      merge(to - from, kernels().deviation(before.subspan(from - first, to - from),
                                           after.subspan(from - first, to - from)));
    }
  }

  std::optional<LossFigures> figures() const {
    const std::lock_guard lock(mutex_);
    return figures_;
  }

 private:
  using Ranges = std::vector<std::pair<uint64_t, uint64_t>>;

  /// The parts of a range that nobody has counted yet.
  Ranges claim(uint64_t begin, uint64_t end) {
    const std::lock_guard lock(mutex_);
    Ranges fresh;
    if (figures_) return fresh;
    auto next = claimed_.upper_bound(begin);
    if (next != claimed_.begin() && std::prev(next)->second >= begin) --next;
    uint64_t reached = begin;
    for (; next != claimed_.end() && next->first <= end; next = claimed_.erase(next)) {
      if (next->first > reached) fresh.emplace_back(reached, next->first);
      begin = std::min(begin, next->first);
      reached = std::max(reached, next->second);
    }
    if (reached < end) fresh.emplace_back(reached, end);
    claimed_[begin] = std::max(reached, end);
    return fresh;
  }

  void merge(uint64_t count, const Deviation& part) {
    const std::lock_guard lock(mutex_);
    add_to(total_, part);
    counted_ += count;
    if (counted_ < source_->count()) return;
    figures_ = loss_figures(total_, counted_);
    figures_->threshold = threshold_;
    remember(*source_, question_, *figures_);
  }

  TensorPtr source_;
  std::string question_;
  std::optional<double> threshold_;
  mutable std::mutex mutex_;
  /// The ends of ranges by their beginnings. No two touch.
  std::map<uint64_t, uint64_t> claimed_;
  uint64_t counted_ = 0;
  Deviation total_{.least = INFINITY, .most = -INFINITY};
  std::optional<LossFigures> figures_;
};

class TalliedLoss final : public Loss {
 public:
  TalliedLoss(std::shared_ptr<Tally> tally, PayloadPtr result, size_t block_bytes,
              uint64_t source_bytes)
      : tally_(std::move(tally)),
        result_(std::move(result)),
        block_bytes_(block_bytes),
        source_bytes_(source_bytes) {}

  std::optional<LossFigures> known() const override { return tally_->figures(); }

  LossFigures measure(Progress& progress) const override {
    const uint64_t blocks = (result_->size() + block_bytes_ - 1) / block_bytes_;
    // Another thread may be a moment from adding a part that it has claimed.
    while (blocks > 0 && !known()) {
      parallel_for(blocks, [&](size_t block) {
        const uint64_t offset = block * block_bytes_;
        const Buffer<std::byte> ignored(std::min<uint64_t>(block_bytes_, result_->size() - offset));
        result_->read(offset, ignored.span());
        progress.advance(source_bytes_ / blocks);
      });
    }
    return known().value_or(LossFigures{});
  }

 private:
  std::shared_ptr<Tally> tally_;
  PayloadPtr result_;
  size_t block_bytes_;
  uint64_t source_bytes_;
};

}  // namespace

void add_to(Deviation& total, const Deviation& part) {
  total.changed += part.changed;
  total.least = std::min(total.least, part.least);
  total.most = std::max(total.most, part.most);
  total.squared_size += part.squared_size;
  total.squared_error += part.squared_error;
  total.largest_error = std::max(total.largest_error, part.largest_error);
}

LossFigures loss_figures(const Deviation& total, uint64_t count) {
  const bool any = total.changed > 0;
  return {count,
          total.changed,
          any ? total.least : 0,
          any ? total.most : 0,
          total.squared_size > 0 ? std::sqrt(total.squared_error / total.squared_size) : 0,
          total.largest_error};
}

LossyTensor rounded(const TensorPtr& source, Rounding rounding) {
  const size_t width = bit_width(rounding.type) / 8;
  const size_t unit = rounding.granule * width;
  const size_t block = std::max<size_t>(1, block_floats / rounding.granule) * unit;
  const auto tally = std::make_shared<Tally>(source, rounding);
  auto fill = [source, tally, width, apply = std::move(rounding.apply)](uint64_t offset,
                                                                        std::span<std::byte> out) {
    const Buffer<float> values(out.size() / width);
    const Buffer<float> seen(out.size() / width);
    read_floats(*source, offset / width, values.span());
    apply(offset / width, values.span(), out, seen.span());
    tally->add(offset / width, values.span(), seen.span());
  };
  const PayloadPtr data = generated_payload(source->count() * width, unit, block, std::move(fill));
  return {rounding.type == source->type ? with_data(*source, data)
                                        : make_tensor(rounding.type, source->dims, data),
          std::make_shared<TalliedLoss>(tally, data, block, source->bytes())};
}

float largest_magnitude(const Tensor& tensor, Progress& progress) {
  return remembered(tensor, "largest magnitude", [&] {
    std::mutex mutex;
    float largest = 0;
    for_each_float_block(tensor, progress, [&](uint64_t /*first*/, std::span<float> values) {
      const Extent extent = kernels().extent(values);
      const std::lock_guard lock(mutex);
      largest = std::max({largest, -extent.least, extent.most});
    });
    return largest;
  });
}

LossyTensor clipped_to_half(const TensorPtr& source) {
  return rounded(source, {"clipping", ElementType::float32,
                          [](uint64_t /*first*/, std::span<const float> values,
                             std::span<std::byte> stored, std::span<float> seen) {
                            kernels().clip_to_half(values, seen);
                            store_floats(seen, ElementType::float32, stored);
                          }});
}

LossyTensor rounded_to_half(const TensorPtr& source) {
  return rounded(source, {"halving", ElementType::float16,
                          [](uint64_t /*first*/, std::span<const float> values,
                             std::span<std::byte> stored, std::span<float> seen) {
                            kernels().to_half(values, elements_of<uint16_t>(stored));
                            kernels().from_half(elements_of<uint16_t>(stored), seen);
                          }});
}

}  // namespace tare
