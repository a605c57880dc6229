// The elements of scales and masks as functions of their index, worked out from the nodes that
// compute them. This is how a scale is found to be a constant, and a mask to be causal:
//
//   rows = Unsqueeze(Range(0, n), 1)      element (i, j) is  i
//   columns = Range(0, n)                                    j
//   seen = LessOrEqual(columns, rows)                        i - j < 0 ? 0 : 1
//   mask = Where(seen, 0, -inf)                              i - j < 0 ? -inf : 0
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

/// An element is the linear function `offset + Σ step × index`, called the line. If there are
/// `levels`, it is instead one of those two numbers, chosen by the sign of the line.
struct Formula {
  struct Slope {
    int64_t step = 0;
    /// The length of the axis.
    Expr extent;
    bool operator==(const Slope&) const = default;
  };

  Expr offset;
  /// By axis, counted from the last as 0. With `levels`, the last axis never has a positive step,
  /// so that equal masks have equal formulas.
  std::map<size_t, Slope> slopes;
  /// The element where the line is negative, and where it is not.
  std::optional<std::array<double, 2>> levels;
  /// The tensor is a stored square matrix that changes level at the main diagonal, or a slice of
  /// one.
  bool is_table = false;
  /// The tensor is a slice of such a matrix, and is shorter than its extents say if they exceed it.
  bool may_be_short = false;

  static Formula uniform(double value) { return {.levels = std::array{value, value}}; }
  /// The value of all elements, if they have one.
  std::optional<double> number() const;
};

using MaybeFormula = std::optional<Formula>;

/// Applies a function to the elements of formulas that change level at the same place, if at all.
MaybeFormula pointwise(std::span<const MaybeFormula> operands,
                       const std::function<double(std::span<const double>)>& function);

/// Derives and remembers the formulas of a model's values.
class Formulas {
 public:
  Formulas(const Model& model, Facts& facts, Progress& progress)
      : model_(model), facts_(facts), math_(facts.expressions), progress_(progress) {}

  /// The formula of a value that a node of the graph `reader` reads, if it has one. A read that the
  /// Target needs kept gives none, since using the formula would remove that read.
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
