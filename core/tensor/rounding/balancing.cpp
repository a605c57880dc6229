#include "core/tensor/rounding/balancing.h"

#include <cmath>

#include <fmt/format.h>

#include "core/base/parallel.h"
#include "core/tensor/floats.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/scale_layout.h"

namespace tare {
namespace {

/// Moves values to their second nearest level, the cheapest first, while that shrinks the sum.
void balance_window(std::span<const float> values, std::span<const float> scales, Levels range,
                    std::span<int8_t> levels, std::span<float> seen) {
  float sum = 0;
  for (size_t i = 0; i < values.size(); ++i) sum += values[i] - seen[i];
  const int step = sum > 0 ? 1 : -1;
  const auto sign = static_cast<float>(step);
  while (true) {
    size_t best = values.size();
    float least_cost = INFINITY;
    for (size_t i = 0; i < values.size(); ++i) {
      const float gap = sign * (values[i] - seen[i]);
      const int level = levels[i] + step;
      if (gap <= 0 || scales[i] >= 2 * sign * sum || level < range.least || level > range.most)
        continue;
      // The squared error that it adds, for each unit that it takes from the sum.
      const float cost = scales[i] - 2 * gap;
      if (cost < least_cost) std::tie(best, least_cost) = std::pair(i, cost);
    }
    if (best == values.size()) return;
    levels[best] = static_cast<int8_t>(levels[best] + step);
    seen[best] = static_cast<float>(levels[best]) * scales[best];
    sum -= sign * scales[best];
  }
}

}  // namespace

LossyTensor balanced_levels(const TensorPtr& source, const TensorPtr& scales, Grouping grouping,
                            Levels levels, size_t window) {
  const auto apply = [=, layout = ScaleLayout(source->dims, grouping)](
                         uint64_t first, std::span<const float> values, std::span<std::byte> stored,
                         std::span<float> seen) {
    const Buffer<float> spread(values.size());
    const std::span own = elements_of<int8_t>(stored);
    layout.spread(*scales, first, spread.span());
    kernels().quantize(values, spread.span(), levels, own, seen);
    for (size_t at = 0; at < values.size(); at += window) {
      balance_window(values.subspan(at, window), spread.span().subspan(at, window), levels,
                     own.subspan(at, window), seen.subspan(at, window));
    }
  };
  const std::string name = fmt::format("balanced levels to {}, axis {}, block {}, window {}",
                                       levels.most, grouping.axis, grouping.block, window);
  return rounded(source, {name, ElementType::int8, apply, window});
}

}  // namespace tare
