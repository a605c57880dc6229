// Integers that are only partly known, such as batch×sequence+1. Expressions are interned, so two
// that compare equal have the same value on every run. Two that do not may still have it.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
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

  /// True only if it can be proved.
  bool is_nonnegative(Expr expr) const;
  bool at_most(Expr left, Expr right) { return is_nonnegative(subtract(right, left)); }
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
  };

  Polynomial polynomial(Expr expr) const;
  Expr intern(Polynomial terms);
  Expr add_unknown(Unknown unknown);
  /// The same unknown for the same operation on the same operands.
  Expr opaque(char operation, Exprs operands, bool nonnegative);
  std::optional<Expr> exact_quotient(Expr left, Expr right);

  std::vector<Unknown> unknowns_;
  std::vector<const Polynomial*> formulas_;
  std::map<Polynomial, uint32_t> formula_ids_;
  std::map<std::pair<char, Exprs>, Expr> opaque_;
  std::map<Expr, Exprs> broadcast_members_;
};

}  // namespace tare
