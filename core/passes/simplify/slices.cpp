#include "core/passes/simplify/slices.h"

#include <algorithm>
#include <array>

namespace tare {
namespace {

SliceAxis slice_within(size_t axis, int64_t size, const SliceRange& outer, SliceRange inner) {
  if (inner.count == 0) return {axis, 0, 0};
  const int64_t first = outer.first + inner.first * outer.step;
  // With two elements or more, the step is less than the size.
  const int64_t step = inner.count == 1 ? 1 : outer.step * inner.step;
  const int64_t end = first + (inner.count - 1) * step + (step > 0 ? 1 : -1);
  // An end of -1 would count from the back.
  return {axis, first, end < 0 ? -size - 1 : end, step};
}

/// Applies a second slice along the same axis.
std::optional<SliceAxis> narrowed_slice(const SliceAxis& first, const SliceAxis& second,
                                        std::optional<int64_t> size) {
  const auto outer = size ? slice_range(first, *size) : std::nullopt;
  if (const auto inner = outer ? slice_range(second, outer->count) : std::nullopt)
    return slice_within(first.axis, *size, *outer, *inner);
  const auto bounds = numbers_of({first.start, first.end, second.start, second.end});
  if (!bounds || std::ranges::min(*bounds) < 0 || std::min(first.step, second.step) < 1 ||
      std::max(first.step, second.step) > INT32_MAX)
    return std::nullopt;
  const int64_t start = (*bounds)[0];
  const auto shifted = [&](int64_t index) {
    return index > (INT64_MAX - start) / first.step ? INT64_MAX : start + index * first.step;
  };
  return SliceAxis{first.axis, shifted((*bounds)[2]), std::min((*bounds)[1], shifted((*bounds)[3])),
                   first.step * second.step};
}

}  // namespace

std::optional<SliceOperands> joined_slices(const NodeView& first, const NodeView& second) {
  auto merged = first.slice_axes();
  const auto later = second.slice_axes();
  if (!merged || !later) return std::nullopt;
  for (const SliceAxis& slice : *later) {
    const auto same = std::ranges::find(*merged, slice.axis, &SliceAxis::axis);
    if (same == merged->end()) {
      merged->push_back(slice);
      continue;
    }
    const auto both = narrowed_slice(*same, slice, (*first.input(0).dims)[slice.axis].number());
    if (!both) return std::nullopt;
    *same = *both;
  }
  std::vector<std::vector<int64_t>> lists(4);
  for (const SliceAxis& slice : *merged) {
    if (!slice.start.number() || !slice.end.number()) return std::nullopt;
    const std::array values{*slice.start.number(), *slice.end.number(),
                            static_cast<int64_t>(slice.axis), slice.step};
    for (size_t i = 0; i < lists.size(); ++i) lists[i].push_back(values[i]);
  }
  if (second.opset < 10) {
    return SliceOperands{.attributes = {integers_attribute("starts", lists[0]),
                                        integers_attribute("ends", lists[1]),
                                        integers_attribute("axes", lists[2])}};
  }
  if (std::ranges::count(lists[3], 1) == std::ssize(lists[3])) lists.pop_back();
  return SliceOperands{.lists = std::move(lists)};
}

bool step_along_one_axis(const NodeView& first, const NodeView& second) {
  const auto earlier = first.slice_axes();
  const auto later = second.slice_axes();
  return earlier && later && std::ranges::any_of(*later, [&](const SliceAxis& slice) {
           const auto same = std::ranges::find(*earlier, slice.axis, &SliceAxis::axis);
           return same != earlier->end() && (same->step != 1 || slice.step != 1);
         });
}

}  // namespace tare
