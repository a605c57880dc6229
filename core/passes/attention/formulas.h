// The elements of scales and masks as functions of their index, worked out from the nodes that
// compute them. This is how a scale is found to be a constant, and a mask to be causal.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "core/base/progress.h"
#include "core/ir/model.h"
#include "core/shapes/facts.h"
#include "core/shapes/node_view.h"

namespace tare::attention {

/// An element is the line `offset + Σ step × index` or, if there are levels, one of two numbers by
/// the sign of that line.
struct Formula {
  struct Slope {
    int64_t step = 0;
    /// The length of the axis.
    Expr extent;
    bool operator==(const Slope&) const = default;
  };

  Expr offset;
  /// By axis, counted from the last as 0. The last axis of a formula with levels never rises.
  std::map<size_t, Slope> slopes;
  /// Where the line is negative, and where it is not.
  std::optional<std::array<double, 2>> levels;
  /// It is a square table that changes level at the main diagonal, or a slice of one.
  bool is_table = false;
  /// It was cut from a table, and is shorter than its extents say if they exceed the table.
  bool may_be_short = false;

  static Formula uniform(double value) { return {.levels = std::array{value, value}}; }
  /// The value of all elements, if they have one.
  std::optional<double> number() const;
};

using MaybeFormula = std::optional<Formula>;

/// Applies a function to the elements of formulas that change level at the same place, if at all.
MaybeFormula pointwise(std::span<const MaybeFormula> operands,
                       const std::function<double(std::span<const double>)>& function);

class Formulas {
 public:
  Formulas(const Model& model, Facts& facts, Progress& progress)
      : model_(model), facts_(facts), math_(facts.expressions), progress_(progress) {}

  /// Of a value that a node of this graph reads. What a search operator's subgraph captures has no
  /// formula, since the subgraph has to go on reading it.
  MaybeFormula of(ValueId value, GraphId reader);

 private:
  MaybeFormula derive(ValueId value);
  MaybeFormula of_tensor(const Tensor& tensor) const;
  MaybeFormula of_node(const NodeView& view);
  MaybeFormula reshaped(const NodeView& view, Formula formula) const;
  MaybeFormula sliced(const NodeView& view, Formula formula);
  MaybeFormula triangle(double value, const Exprs& dims, bool upper, Expr diagonal) const;
  MaybeFormula of_lines(std::string_view op, Formula left, Formula right) const;
  Formula negated(Formula line) const;
  Formula with_levels(Formula line, double negative, double otherwise) const;

  const Model& model_;
  const Facts& facts_;
  Expressions& math_;
  Progress& progress_;
  std::unordered_map<ValueId, MaybeFormula> known_;
  int depth_ = 0;
};

}  // namespace tare::attention
