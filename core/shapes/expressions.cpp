#include "core/shapes/expressions.h"

#include <algorithm>

#include <fmt/format.h>

namespace tare {
namespace {

/// Larger formulas become opaque, which bounds the work on any graph.
constexpr size_t most_terms = 8;
constexpr size_t most_factors = 8;
constexpr size_t most_broadcast_members = 16;

}  // namespace

std::optional<std::vector<int64_t>> numbers_of(const Exprs& exprs) {
  std::vector<int64_t> numbers;
  for (const Expr expr : exprs) {
    if (!expr.number()) return std::nullopt;
    numbers.push_back(*expr.number());
  }
  return numbers;
}

Expressions::Polynomial Expressions::polynomial(Expr expr) const {
  if (!expr.number()) return *formulas_[expr.formula() - 1];
  return expr == 0 ? Polynomial{} : Polynomial{{{}, *expr.number()}};
}

Expr Expressions::intern(Polynomial terms) {
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  if (terms.empty()) return 0;
  if (terms.size() == 1 && terms.begin()->first.empty()) return terms.begin()->second;
  const auto [place, is_new] = formula_ids_.try_emplace(std::move(terms), formulas_.size() + 1);
  if (is_new) formulas_.push_back(&place->first);
  return Expr::of_formula(place->second);
}

Expr Expressions::add_unknown(Unknown unknown) {
  unknowns_.push_back(std::move(unknown));
  return intern({{{static_cast<uint32_t>(unknowns_.size() - 1)}, 1}});
}

Expr Expressions::unknown_size(std::string name) {
  return add_unknown({std::move(name), true});
}

Expr Expressions::unknown() {
  return add_unknown({});
}

Expr Expressions::opaque(char operation, Exprs operands, bool nonnegative) {
  const auto [place, is_new] = opaque_.try_emplace({operation, std::move(operands)});
  if (is_new) place->second = add_unknown({.nonnegative = nonnegative});
  return place->second;
}

Expr Expressions::add(Expr left, Expr right) {
  if (left == 0 || right == 0) return left == 0 ? right : left;
  Polynomial sum = polynomial(left);
  bool overflow = false;
  for (const auto& [monomial, factor] : polynomial(right)) {
    overflow |= __builtin_add_overflow(sum[monomial], factor, &sum[monomial]);
  }
  if (!overflow && sum.size() <= most_terms) return intern(std::move(sum));
  return opaque('+', {std::min(left, right), std::max(left, right)}, false);
}

Expr Expressions::multiply(Expr left, Expr right) {
  if (left == 1 || right == 1) return left == 1 ? right : left;
  Polynomial result;
  bool too_large = false;
  const Polynomial right_terms = polynomial(right);
  for (const auto& [left_monomial, left_factor] : polynomial(left)) {
    for (const auto& [right_monomial, right_factor] : right_terms) {
      Monomial monomial;
      std::ranges::merge(left_monomial, right_monomial, std::back_inserter(monomial));
      int64_t factor = 0;
      too_large |= monomial.size() > most_factors ||
                   __builtin_mul_overflow(left_factor, right_factor, &factor) ||
                   __builtin_add_overflow(result[monomial], factor, &result[monomial]);
    }
  }
  if (!too_large && result.size() <= most_terms) return intern(std::move(result));
  return opaque('*', {std::min(left, right), std::max(left, right)}, false);
}

Expr Expressions::product(const Exprs& factors) {
  Expr result = 1;
  for (const Expr factor : factors) result = multiply(result, factor);
  return result;
}

std::optional<Expr> Expressions::exact_quotient(Expr left, Expr right) {
  const Polynomial divisor = polynomial(right);
  if (divisor.empty() || divisor.rbegin()->second <= 0) return std::nullopt;
  // Each term over one term of the divisor gives a guess, and multiplying back checks it.
  const auto& [common, scale] = *divisor.rbegin();
  Polynomial all_terms;
  for (const auto& [monomial, factor] : polynomial(left)) {
    if (factor % scale != 0 || !std::ranges::includes(monomial, common)) continue;
    Monomial rest;
    std::ranges::set_difference(monomial, common, std::back_inserter(rest));
    all_terms[rest] = factor / scale;
    const Expr guess = intern({{rest, factor / scale}});
    if (multiply(guess, right) == left) return guess;
  }
  const Expr guess = intern(std::move(all_terms));
  return multiply(guess, right) == left ? std::optional(guess) : std::nullopt;
}

Expr Expressions::divide(Expr left, Expr right) {
  if (left.number() && right.number() && right != 0 && left != INT64_MIN)
    return *left.number() / *right.number();
  if (const auto exact = exact_quotient(left, right)) return *exact;
  return opaque('/', {left, right}, is_nonnegative(left) && is_nonnegative(right));
}

Expr Expressions::min(Expr left, Expr right) {
  if (left.number() && right.number()) return std::min(left, right);
  if (at_most(left, right)) return left;
  if (at_most(right, left)) return right;
  return opaque('<', {std::min(left, right), std::max(left, right)},
                is_nonnegative(left) && is_nonnegative(right));
}

Expr Expressions::max(Expr left, Expr right) {
  if (left.number() && right.number()) return std::max(left, right);
  if (at_most(left, right)) return right;
  if (at_most(right, left)) return left;
  return opaque('>', {std::min(left, right), std::max(left, right)},
                is_nonnegative(left) || is_nonnegative(right));
}

Expr Expressions::broadcast(Expr left, Expr right) {
  if (left == right || right == 1) return left;
  if (left == 1) return right;
  if (left.number() || right.number()) return left.number() ? left : right;
  // A size that is capped above 1, as by a slice of a table, is 1 only if the size itself is.
  for (const auto& [size, capped] : {std::pair(left, right), std::pair(right, left)}) {
    for (auto each = opaque_.lower_bound({'<', {size}});
         each != opaque_.end() && each->first.first == '<' && each->first.second[0] == size;
         ++each) {
      if (each->second == capped && each->first.second[1].number() > 1) return size;
    }
  }
  // The result depends only on which sizes took part, not on their order or how often.
  Exprs members;
  for (const Expr side : {left, right}) {
    const auto known = broadcast_members_.find(side);
    if (known == broadcast_members_.end()) {
      members.push_back(side);
    } else {
      std::ranges::copy(known->second, std::back_inserter(members));
    }
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  const Expr result = opaque('b', members, true);
  if (members.size() <= most_broadcast_members)
    broadcast_members_.try_emplace(result, std::move(members));
  return result;
}

bool Expressions::is_nonnegative(Expr expr) const {
  if (expr.number()) return *expr.number() >= 0;
  return std::ranges::all_of(*formulas_[expr.formula() - 1], [&](const auto& term) {
    return term.second > 0 && std::ranges::all_of(term.first, [&](uint32_t index) {
             return unknowns_[index].nonnegative;
           });
  });
}

std::string Expressions::name(Expr expr) const {
  std::string text;
  std::string constant;
  for (const auto& [monomial, factor] : polynomial(expr)) {
    std::string term = factor == 1 ? "+" : factor == -1 ? "-" : fmt::format("{:+}*", factor);
    for (const uint32_t index : monomial) {
      if (unknowns_[index].name.empty()) return "";
      term += unknowns_[index].name + "*";
    }
    if (monomial.empty()) {
      constant = fmt::format("{:+}", factor);
    } else {
      text += term.substr(0, term.size() - 1);
    }
  }
  text += constant;
  return text.starts_with('+') ? text.substr(1) : text;
}

}  // namespace tare
