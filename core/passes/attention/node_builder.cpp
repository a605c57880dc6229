#include "core/passes/attention/node_builder.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace tare::attention {
namespace {

std::vector<Role> roles_in_order(const Layout& layout) {
  std::vector<Role> roles;
  for (const Axis& axis : layout) {
    std::ranges::transform(axis, std::back_inserter(roles), &Factor::role);
  }
  return roles;
}

/// With an axis for each factor.
Layout spread(const Layout& layout) {
  Layout result;
  for (const Axis& axis : layout) {
    if (axis.empty()) result.emplace_back();
    for (const Factor& factor : axis) result.push_back({factor});
  }
  return result;
}

/// The product of the factors that are known numbers.
int64_t known_part(const Axis& axis) {
  int64_t product = 1;
  for (const Factor& factor : axis) product *= factor.size.number().value_or(1);
  return product;
}

bool is_open(const Axis& axis) {
  return std::ranges::any_of(axis, [](const Factor& factor) { return !factor.size.number(); });
}

}  // namespace

Rewrite& NodeBuilder::here() {
  rewrite_.insert_before(before_);
  rewrite_.name_like(sibling_);
  return rewrite_;
}

ValueId NodeBuilder::scalar(double value, ElementType type) {
  constexpr float lowest = std::numeric_limits<float>::lowest();
  const float number =
      value < lowest ? -std::numeric_limits<float>::infinity() : static_cast<float>(value);
  const TensorPtr tensor = make_tensor(ElementType::float32, {}, std::vector{number});
  return cast(here().constant(tensor), ElementType::float32, type);
}

ValueId NodeBuilder::list(Size size) {
  return size.computed ? size.computed : integers({size.number});
}

Size NodeBuilder::dimension(ValueId value, size_t axis) {
  ValueId& size = dimensions_[{value, axis}];
  if (size) return size;
  ValueId& whole = shapes_[value];
  if (!whole) whole = add("Shape", {value});
  size = add("Gather", {whole, integers({static_cast<int64_t>(axis)})});
  return size;
}

Size NodeBuilder::measure(const View& view, Role role) {
  if (const auto number = size_of(view.layout, role).number()) return *number;
  size_t axis = 0;
  while (!has_role({view.layout[axis]}, role)) ++axis;
  const Size length = dimension(view.value, axis);
  const int64_t others = known_part(view.layout[axis]);
  return others == 1 ? length : combine("Div", length, others);
}

Size NodeBuilder::combine(const char* op_type, Size left, Size right) {
  const ValueId first = list(left);
  return add(op_type, {first, list(right)});
}

Size NodeBuilder::broadcast(const std::vector<Size>& sizes) {
  ValueId line;
  for (const Size size : sizes) {
    if (!size.computed && size.number == 1) continue;
    if (!line) line = integers({0});
    line = add("Expand", {line, list(size)});
  }
  return line ? Size(add("Shape", {line})) : Size();
}

std::vector<Size> NodeBuilder::lengths(const Layout& layout,
                                       const std::function<Size(Role)>& size_by_role) {
  std::vector<Size> result;
  result.reserve(layout.size());
  for (const Axis& axis : layout) {
    Size length = known_part(axis);
    for (const Factor& factor : axis) {
      if (factor.size.number()) continue;
      const Size size = size_by_role(factor.role);
      length = !length.computed && length.number == 1 ? size : combine("Mul", length, size);
    }
    result.push_back(length);
  }
  return result;
}

ValueId NodeBuilder::shape(const std::vector<Size>& sizes) {
  std::vector<ValueId> parts;
  std::vector<int64_t> numbers;
  for (const Size size : sizes) {
    if (!size.computed) {
      numbers.push_back(size.number);
      continue;
    }
    if (!numbers.empty()) parts.push_back(integers(std::exchange(numbers, {})));
    parts.push_back(size.computed);
  }
  if (parts.empty()) return integers(numbers);
  if (!numbers.empty()) parts.push_back(integers(numbers));
  return add("Concat", std::move(parts), {integer_attribute("axis", 0)});
}

View NodeBuilder::reshape(const View& view, const Layout& layout) {
  if (same_roles(view.layout, layout)) return view;
  std::vector<Size> target;
  target.reserve(layout.size());
  bool has_rest = false;
  for (size_t axis = 0; axis < layout.size(); ++axis) {
    if (!is_open(layout[axis])) {
      target.emplace_back(known_part(layout[axis]));
    } else if (axis < view.layout.size() && same_roles({view.layout[axis]}, {layout[axis]})) {
      target.emplace_back(0);
    } else if (!std::exchange(has_rest, true)) {
      target.emplace_back(-1);
    } else {
      target.push_back(lengths({layout[axis]}, [&](Role role) { return measure(view, role); })[0]);
    }
  }
  return {add("Reshape", {view.value, shape(target)}), layout};
}

View NodeBuilder::arrange(const View& view, const Layout& layout) {
  const std::vector<Role> order = roles_in_order(layout);
  if (roles_in_order(view.layout) == order) return reshape(view, layout);

  const View apart = reshape(view, spread(view.layout));
  const auto place = [&](int64_t axis) {
    const Axis& factors = apart.layout[axis];
    return factors.empty() ? -1 : std::ranges::find(order, factors[0].role) - order.begin();
  };
  std::vector<int64_t> perm(apart.layout.size());
  std::iota(perm.begin(), perm.end(), 0);
  std::ranges::stable_sort(perm, {}, place);
  View moved{add("Transpose", {apart.value}, {integers_attribute("perm", perm)})};
  moved.layout.reserve(perm.size());
  for (const int64_t axis : perm) moved.layout.push_back(apart.layout[axis]);
  return reshape(moved, layout);
}

}  // namespace tare::attention
