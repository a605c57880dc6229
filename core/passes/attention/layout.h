// What the axes of a tensor mean to attention. An axis is a product of factors, the outermost
// first, so a Transpose reorders axes and a Reshape only draws the lines between factors anew.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/ir/ids.h"
#include "core/shapes/expressions.h"

namespace tare::attention {

enum class Role : uint8_t {
  batch,
  head,
  copy,    ///< The inner part of a head's number, where several heads have the same keys.
  row,     ///< A position in a sequence. In scores, the query's.
  column,  ///< In scores, the key's position.
  depth,   ///< Within one head's vector.
};

struct Factor {
  Role role = Role::batch;
  Expr size;
};

using Axis = std::vector<Factor>;
/// Factors that are known to be 1 are left out, so an axis may be empty.
using Layout = std::vector<Axis>;

/// A value, and what its axes mean.
struct View {
  ValueId value;
  Layout layout;
  /// The number that attention multiplies it by.
  double scale = 1;
};

/// The layouts that fused operators take.
enum class Form : uint8_t {
  flat,   ///< batch, row, head×depth
  split,  ///< batch, head, row, depth
};

Layout without_units(Layout layout);
bool has_role(const Layout& layout, Role role);
/// 1 for a role that is left out.
Expr size_of(const Layout& layout, Role role);
Layout with_size(Layout layout, Role role, Expr size);
/// Sizes are not compared.
bool same_roles(const Layout& left, const Layout& right);

Layout in_form(const Layout& layout, Form form);
bool has_form(const Layout& layout, Form form);
/// Whether the size of each factor can be read from the tensor's shape.
bool is_measurable(const Layout& layout);

/// The layout on the other side of a Reshape, if it can be proved to keep each factor whole. Only
/// a head may be divided, into a head and a copy.
std::optional<Layout> regrouped(const Layout& layout, const Exprs& dims, Expressions& math);
/// Gives each factor that is alone on its axis the size by which the tensor knows it.
Layout with_sizes(Layout layout, const Exprs& dims);

}  // namespace tare::attention
