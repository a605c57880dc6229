// A small language for patterns of nodes, shared by the passes that fuse them:
//
//   Pattern x = any();
//   Pattern silu = op("Mul", {x, op("Sigmoid", {x})});
//   if (auto found = find(rewriter, silu, node)) use((*found)[x]);
//
// Commutative operators match with their inputs in either order. A pattern that is used twice, as
// `x` is here, must match the same value both times.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/rewrite/rewriter.h"

namespace tare::match {

struct Shape;
using Pattern = std::shared_ptr<const Shape>;

Pattern any();
/// A constant of one element that is this number, to within the rounding of its type.
/// Whole numbers and halves must be exact.
Pattern scalar(double value);
/// A constant of one element.
Pattern any_scalar();
/// Further inputs of the node, such as axes, are left to the caller to look at.
Pattern op(std::string_view type, std::vector<Pattern> inputs);
Pattern either(std::vector<Pattern> choices);
/// Three factors, multiplied in any order.
Pattern product(const Pattern& a, const Pattern& b, const Pattern& c);

struct Match {
  std::map<const Shape*, ValueId> values;
  /// The root first.
  std::vector<NodeId> nodes;

  /// An empty id if the pattern was not part of the choice that matched.
  ValueId operator[](const Pattern& pattern) const;
};

/// Matches within the root's own graph.
std::optional<Match> find(const Rewriter& rewriter, const Pattern& pattern, NodeId root);

}  // namespace tare::match
