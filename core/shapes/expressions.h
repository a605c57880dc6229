// Symbolic integers for shape inference, such as batch×sequence+1.
//
// An Expr is a number, or a handle to a polynomial in unknowns that an Expressions object owns.
// Equal polynomials get the same handle, so == proves that two sizes are equal on every run. !=
// proves nothing. What is no polynomial, such as min(a, b), becomes a new unknown: the same one
// each time.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tare {

class Expr {
 public:
  Expr(int64_t number = 0) : number_(number) {}

  /// Empty unless the value is known.
  std::optional<int64_t> number() const {
    return formula_ == 0 ? std::optional(number_) : std::nullopt;
  }
  /// Stands for the formula within its Expressions; 0 for a number.
  uint32_t formula() const { return formula_; }
  static Expr of_formula(uint32_t formula) {
    Expr result;
    result.formula_ = formula;
    return result;
  }

  auto operator<=>(const Expr&) const = default;

 private:
  int64_t number_;
  uint32_t formula_ = 0;
};

using Exprs = std::vector<Expr>;

/// The numbers, if all are known.
std::optional<std::vector<int64_t>> numbers_of(const Exprs& exprs);

class Expressions {
 public:
  Expressions() = default;
  /// Only moved, since a copy's `formulas_` would point into the original.
  Expressions(Expressions&&) = default;
  Expressions& operator=(Expressions&&) = default;

  /// A new unknown that is not negative.
  Expr unknown_size(std::string name = {});
  /// A new unknown of any sign.
  Expr unknown();

  Expr add(Expr left, Expr right);
  Expr subtract(Expr left, Expr right) { return add(left, multiply(right, -1)); }
  Expr multiply(Expr left, Expr right);
  Expr product(const Exprs& factors);
  /// Rounds toward zero, as runtimes do.
  Expr divide(Expr left, Expr right);
  Expr min(Expr left, Expr right);
  Expr max(Expr left, Expr right);
  /// The size of two dimensions that are broadcast together.
  Expr broadcast(Expr left, Expr right);
  /// A size that is either 1 or `size`.
  Expr one_or(Expr size);
  /// The size that Reshape gives an axis: `target`, or `copied` if that is 0.
  Expr unless_zero(Expr target, Expr copied);
  /// What a signed integer of 32 or 64 bits holds after `exact` is stored in it: `exact` itself
  /// only if that is sure to fit.
  Expr wrapped(Expr exact, int bits);

  /// True only if it can be proved.
  bool is_nonnegative(Expr expr) const;
  bool at_most(Expr left, Expr right) { return is_nonnegative(subtract(right, left)); }
  bool is_positive(Expr size) const;
  /// Whether `other` is 0 whenever `size` is.
  bool vanishes_with(Expr other, Expr size);

  /// Notes that a size is at least 1, because an earlier node would have failed on a 0. That holds
  /// only where that node is sure to have run, so inference forgets at the end of a branch what it
  /// learned inside.
  void learn_positive(Expr size);
  size_t learned_count() const { return learned_.size(); }
  void forget_learned_since(size_t count);

  /// "12*batch", or "" if it holds an unknown that has no name.
  std::string name(Expr expr) const;
  bool is_valid(Expr expr) const { return expr.formula() <= formulas_.size(); }

 private:
  /// Indices of unknowns, sorted, with repeats for powers.
  using Monomial = std::vector<uint32_t>;
  using Polynomial = std::map<Monomial, int64_t>;
  struct Unknown {
    std::string name;
    bool nonnegative = false;
    /// How many times larger than a tensor's size it can be.
    double scale = 1;
    /// If there are any, it is positive exactly when all of these are.
    Exprs positive_with;
  };

  Polynomial polynomial(Expr expr) const;
  Expr intern(Polynomial terms);
  Expr add_unknown(Unknown unknown);
  /// The same unknown for the same operation on the same operands.
  Expr opaque(char operation, Exprs operands, bool nonnegative);
  std::optional<Expr> exact_quotient(Expr left, Expr right);
  Unknown& unknown_of(Expr single);
  Expr single(uint32_t unknown) const;
  double magnitude(Expr expr) const;
  bool is_positive(uint32_t unknown, int depth) const;
  bool is_positive(Expr size, int depth) const;

  std::vector<Unknown> unknowns_;
  std::vector<const Polynomial*> formulas_;
  std::map<Polynomial, uint32_t> formula_ids_;
  std::map<std::pair<char, Exprs>, Expr> opaque_;
  std::map<Expr, Exprs> broadcast_members_;
  std::set<Expr> positive_;
  /// The same, in the order in which they were learned.
  Exprs learned_;
};

}  // namespace tare
