// What each axis of a tensor means to attention. An axis is a product of factors, the outermost
// first, and each factor has a role. Reshape regroups the factors, and Transpose reorders the axes:
//
//   the projected queries   [batch] [row] [head × depth]
//   after Reshape           [batch] [row] [head] [depth]
//   after Transpose         [batch] [head] [row] [depth]
//   after another Reshape   [batch × head] [row] [depth]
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
  copy,    ///< In grouped-query attention, which of the heads that share one key head.
  row,     ///< A position in a sequence. In scores, the query's.
  column,  ///< In scores, the key's position.
  depth,   ///< A position within one head's vector.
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

/// Drops the factors of size 1.
Layout without_ones(Layout layout);
bool has_role(const Layout& layout, Role role);
/// The size of the factor with this role, or 1 if there is none.
Expr size_of(const Layout& layout, Role role);
Layout with_size(Layout layout, Role role, Expr size);
/// Whether both have the same roles on the same axes. Sizes are not compared.
bool same_roles(const Layout& left, const Layout& right);

/// The same factors, arranged in that form.
Layout in_form(const Layout& layout, Form form);
bool has_form(const Layout& layout, Form form);
/// Whether each factor's size can be read from the tensor's shape at run time. That needs at most
/// one factor of unknown size on each axis.
bool is_measurable(const Layout& layout);

/// The layout on the other side of a Reshape, if it can be proved to keep each factor whole. Only
/// a head may be divided, into a head and a copy.
std::optional<Layout> regrouped(const Layout& layout, const Exprs& dims, Expressions& math);
/// Gives each factor of unknown size that is alone on its axis that axis's size in `dims`.
Layout with_sizes(Layout layout, const Exprs& dims);

}  // namespace tare::attention
