#include "core/shapes/node_view.h"

#include <algorithm>
#include <numeric>

#include "core/ir/limits.h"

namespace tare {

int64_t NodeView::integer(std::string_view attribute, int64_t fallback) const {
  const Attribute* given = node.attribute(attribute);
  return given == nullptr ? fallback : given->integers.empty() ? 0 : given->integers[0];
}

float NodeView::real(std::string_view attribute, float fallback) const {
  const Attribute* given = node.attribute(attribute);
  return given == nullptr ? fallback : given->reals.empty() ? 0 : given->reals[0];
}

std::string_view NodeView::text(std::string_view attribute, std::string_view fallback) const {
  const Attribute* given = node.attribute(attribute);
  return given == nullptr || given->strings.empty() ? fallback : given->strings[0];
}

std::optional<Exprs> NodeView::operand(std::string_view attribute, size_t index,
                                       int64_t input_since) const {
  if (opset >= input_since) return node.input(index) ? input(index).items : Exprs{};
  const Attribute* given = node.attribute(attribute);
  return given ? Exprs(given->integers.begin(), given->integers.end()) : Exprs{};
}

std::optional<std::vector<int64_t>> NodeView::axes(size_t rank, int64_t input_since) const {
  const auto given = operand("axes", 1, input_since);
  auto result = given ? numbers_of(*given) : std::nullopt;
  if (!result) return std::nullopt;
  for (int64_t& axis : *result) {
    const auto normal = normalized_axis(axis, rank);
    if (!normal) return std::nullopt;
    axis = static_cast<int64_t>(*normal);
  }
  std::ranges::sort(*result);
  return std::ranges::adjacent_find(*result) == result->end() ? result : std::nullopt;
}

std::optional<std::vector<SliceAxis>> NodeView::slice_axes() const {
  const auto rank = input(0).rank();
  const auto starts = operand("starts", 1, 10);
  const auto ends = operand("ends", 2, 10);
  const auto given_axes = operand("axes", 3, 10);
  const auto steps = operand("steps", 4, 10);
  if (!rank || !starts || !ends || !given_axes || !steps) return std::nullopt;
  const size_t count = starts->size();
  const auto fits = [&](const Exprs& list) { return list.empty() || list.size() == count; };
  if (ends->size() != count || !fits(*given_axes) || !fits(*steps)) return std::nullopt;

  std::vector<SliceAxis> result;
  for (size_t i = 0; i < count; ++i) {
    const auto number = given_axes->empty() ? static_cast<int64_t>(i) : (*given_axes)[i].number();
    const auto axis = number ? normalized_axis(*number, *rank) : std::nullopt;
    const int64_t step = steps->empty() ? 1 : (*steps)[i].number().value_or(0);
    if (!axis || step == 0 || std::ranges::count(result, *axis, &SliceAxis::axis) > 0)
      return std::nullopt;
    result.push_back({*axis, (*starts)[i], (*ends)[i], step});
  }
  return result;
}

std::optional<size_t> normalized_axis(int64_t axis, size_t rank) {
  const auto limit = static_cast<int64_t>(rank);
  if (axis < -limit || axis >= limit) return std::nullopt;
  return axis < 0 ? axis + limit : axis;
}

std::optional<std::vector<int64_t>> transpose_order(const Node& transpose, size_t rank) {
  if (rank > limits::rank) return std::nullopt;
  std::vector<int64_t> reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Attribute* perm = transpose.attribute("perm");
  if (perm == nullptr) return reversed;
  if (!std::ranges::is_permutation(perm->integers, reversed)) return std::nullopt;
  return perm->integers;
}

std::optional<SliceRange> slice_range(const SliceAxis& slice, int64_t size) {
  if (!slice.start.number() || !slice.end.number() || slice.step == INT64_MIN) return std::nullopt;
  if (size == 0) return SliceRange{};
  const bool forward = slice.step > 0;
  // ONNX Runtime reads the largest integer as "to the end" in either direction, unlike the
  // standard.
  if (!forward && *slice.end.number() >= INT32_MAX) return std::nullopt;
  const auto clamped = [&](int64_t index, int64_t least) {
    return std::clamp(index < 0 ? index + size : index, least, forward ? size : size - 1);
  };
  const int64_t first = clamped(*slice.start.number(), 0);
  const int64_t last = clamped(*slice.end.number(), forward ? 0 : -1);
  const int64_t distance = forward ? last - first : first - last;
  return SliceRange{first, distance <= 0 ? 0 : (distance - 1) / std::abs(slice.step) + 1,
                    slice.step};
}

}  // namespace tare
