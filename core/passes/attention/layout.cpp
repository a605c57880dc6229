#include "core/passes/attention/layout.h"

#include <algorithm>
#include <deque>

namespace tare::attention {
namespace {

using Factors = std::deque<Factor>;

/// Takes the factors whose product is `dim` from one end.
std::optional<Axis> take_factors(Factors& factors, Expr dim, bool from_back, Expressions& math) {
  Factors rest = factors;
  Factors taken;
  for (Expr product = 1; product != dim;) {
    if (rest.empty()) return std::nullopt;
    Factor next = from_back ? rest.back() : rest.front();
    from_back ? rest.pop_back() : rest.pop_front();
    if (next.role == Role::head && !from_back) {
      const int64_t heads = next.size.number().value_or(0);
      const int64_t groups = math.divide(dim, product).number().value_or(0);
      if (groups > 1 && groups < heads && heads % groups == 0) {
        if (std::ranges::count(rest, Role::copy, &Factor::role) > 0) return std::nullopt;
        next.size = groups;
        rest.push_front({Role::copy, heads / groups});
      }
    }
    product = math.multiply(product, next.size);
    from_back ? taken.push_front(next) : taken.push_back(next);
  }
  factors = std::move(rest);
  return Axis(taken.begin(), taken.end());
}

const Factor* find_factor(const Layout& layout, Role role) {
  for (const Axis& axis : layout) {
    const auto found = std::ranges::find(axis, role, &Factor::role);
    if (found != axis.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

Layout without_ones(Layout layout) {
  for (Axis& axis : layout) std::erase_if(axis, [](const Factor& each) { return each.size == 1; });
  return layout;
}

bool has_role(const Layout& layout, Role role) {
  return find_factor(layout, role) != nullptr;
}

Expr size_of(const Layout& layout, Role role) {
  const Factor* found = find_factor(layout, role);
  return found ? found->size : 1;
}

Layout with_size(Layout layout, Role role, Expr size) {
  for (Axis& axis : layout) {
    for (Factor& factor : axis) factor.size = factor.role == role ? size : factor.size;
  }
  return without_ones(std::move(layout));
}

bool same_roles(const Layout& left, const Layout& right) {
  return std::ranges::equal(left, right, [](const Axis& one, const Axis& other) {
    return std::ranges::equal(one, other, {}, &Factor::role, &Factor::role);
  });
}

Layout in_form(const Layout& layout, Form form) {
  const auto factor = [&](Role role) { return Factor{role, size_of(layout, role)}; };
  const Factor batch = factor(Role::batch);
  const Factor head = factor(Role::head);
  const Factor row = factor(Role::row);
  const Factor depth = factor(Role::depth);
  return without_ones(form == Form::flat ? Layout{{batch}, {row}, {head, depth}}
                                         : Layout{{batch}, {head}, {row}, {depth}});
}

bool has_form(const Layout& layout, Form form) {
  return same_roles(layout, in_form(layout, form));
}

bool is_measurable(const Layout& layout) {
  return std::ranges::all_of(layout, [](const Axis& axis) {
    return std::ranges::count_if(axis, [](const Factor& each) { return !each.size.number(); }) < 2;
  });
}

std::optional<Layout> regrouped(const Layout& layout, const Exprs& dims, Expressions& math) {
  Factors factors;
  for (const Axis& axis : layout) factors.insert(factors.end(), axis.begin(), axis.end());

  Layout result(dims.size());
  size_t first = 0;
  size_t end = dims.size();
  for (const bool from_back : {false, true}) {
    while (first < end) {
      const size_t axis = from_back ? end - 1 : first;
      auto taken = take_factors(factors, dims[axis], from_back, math);
      if (!taken) break;
      result[axis] = std::move(*taken);
      from_back ? --end : ++first;
    }
  }
  // Both sides have as many elements, so one axis that is left over has all that is left.
  if (end - first > 1 || (end == first && !factors.empty())) return std::nullopt;
  if (end > first) result[first].assign(factors.begin(), factors.end());
  return result;
}

Layout with_sizes(Layout layout, const Exprs& dims) {
  for (size_t axis = 0; axis < std::min(layout.size(), dims.size()); ++axis) {
    if (layout[axis].size() == 1 && !layout[axis][0].size.number() && dims[axis] != 1)
      layout[axis][0].size = dims[axis];
  }
  return layout;
}

}  // namespace tare::attention
