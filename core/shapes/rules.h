// Tare's own inference rules, for what libonnx cannot work out: shapes that depend on symbolic
// integers, and the values of those integers.
#pragma once

#include <optional>
#include <string>

#include "core/shapes/node_view.h"

namespace tare {

struct ShapeRuleResult {
  /// Of the first output.
  std::optional<Exprs> dims;
  std::string problem;
};

ShapeRuleResult apply_shape_rule(const NodeView& view, Expressions& expressions, Trust trust);

/// The elements of the first output, of which `output` gives the type and shape. Exact, or nothing.
std::optional<Exprs> evaluate_items(const NodeView& view, const Fact& output,
                                    Expressions& expressions);

}  // namespace tare
