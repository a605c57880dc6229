#include "core/shapes/expressions.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace tare {
namespace {

/// Larger formulas become opaque, which bounds the work on any graph.
constexpr size_t most_terms = 8;
constexpr size_t most_factors = 8;
constexpr size_t most_broadcast_members = 16;
constexpr int deepest_proof = 3;

/// Different sizes multiply to less than this, as they count elements in memory.
constexpr double largest_size = 0x1p40;
/// A size that occurs twice in a product, as a sequence's length does in a mask, adds this factor.
constexpr double largest_repeated_size = 0x1p20;
constexpr double int64_limit = 0x1p63;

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
  return add_unknown({.scale = int64_limit / largest_size});
}

Expr Expressions::opaque(char operation, Exprs operands, bool nonnegative) {
  const auto [place, is_new] = opaque_.try_emplace({operation, std::move(operands)});
  if (!is_new) return place->second;
  // Only a sum or a product can exceed its operands.
  double largest = operation == '+' || operation == '*' ? int64_limit : largest_size;
  for (const Expr operand : place->first.second) largest = std::max(largest, magnitude(operand));
  return place->second = add_unknown({.nonnegative = nonnegative, .scale = largest / largest_size});
}

Expressions::Unknown& Expressions::unknown_of(Expr single) {
  return unknowns_[formulas_[single.formula() - 1]->begin()->first[0]];
}

Expr Expressions::single(uint32_t unknown) const {
  return Expr::of_formula(formula_ids_.at({{{unknown}, 1}}));
}

double Expressions::magnitude(Expr expr) const {
  if (expr.number()) return std::abs(static_cast<double>(*expr.number()));
  double sum = 0;
  for (const auto& [monomial, factor] : *formulas_[expr.formula() - 1]) {
    double term = std::abs(static_cast<double>(factor)) * (monomial.empty() ? 1 : largest_size);
    for (size_t i = 0; i < monomial.size(); ++i) {
      term *= unknowns_[monomial[i]].scale;
      // An integer that is no size is not held down by the sizes beside it.
      const bool is_free = !unknowns_[monomial[i]].nonnegative && monomial.size() > 1;
      if (is_free) term *= largest_size;
      if (i > 0 && monomial[i] == monomial[i - 1]) term *= largest_repeated_size;
    }
    sum += term;
  }
  return sum;
}

Expr Expressions::wrapped(Expr exact, int bits) {
  if (exact.number()) return bits == 32 ? static_cast<int32_t>(*exact.number()) : exact;
  if (bits == 64 && magnitude(exact) < int64_limit) return exact;
  const Expr stored = opaque('w', {exact, bits}, false);
  unknown_of(stored).scale = std::ldexp(1.0, bits - 1) / largest_size;
  return stored;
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
  const bool are_sizes = is_nonnegative(left) && is_nonnegative(right);
  const Expr least = opaque('<', {std::min(left, right), std::max(left, right)}, are_sizes);
  if (are_sizes) {
    unknown_of(least).positive_with = {left, right};
    unknown_of(least).scale =
        std::max(1.0, std::min(magnitude(left), magnitude(right)) / largest_size);
  }
  return least;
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
    const auto one_or_size = opaque_.find({'1', {size}});
    if (one_or_size != opaque_.end() && one_or_size->second == capped) return size;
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
  if (members.size() <= most_broadcast_members) {
    unknown_of(result).positive_with = members;
    broadcast_members_.try_emplace(result, std::move(members));
  }
  return result;
}

Expr Expressions::one_or(Expr size) {
  return size == 1 ? size : opaque('1', {size}, true);
}

Expr Expressions::unless_zero(Expr target, Expr copied) {
  if (target == 0) return copied;
  if (is_positive(target) || vanishes_with(copied, target)) return target;
  const Expr size = opaque('0', {target, copied}, true);
  if (is_positive(copied)) learn_positive(size);
  return size;
}

bool Expressions::is_positive(Expr size) const {
  return is_positive(size, deepest_proof);
}

bool Expressions::is_positive(Expr size, int depth) const {
  if (size.number()) return *size.number() > 0;
  if (positive_.contains(size)) return true;
  return is_nonnegative(size) &&
         std::ranges::any_of(*formulas_[size.formula() - 1], [&](const auto& term) {
           return std::ranges::all_of(
               term.first, [&](uint32_t unknown) { return is_positive(unknown, depth); });
         });
}

bool Expressions::is_positive(uint32_t unknown, int depth) const {
  if (positive_.contains(single(unknown))) return true;
  const Exprs& parts = unknowns_[unknown].positive_with;
  return depth > 0 && !parts.empty() &&
         std::ranges::all_of(parts, [&](Expr part) { return is_positive(part, depth - 1); });
}

bool Expressions::vanishes_with(Expr other, Expr size) {
  if (other == size || other == 0) return true;
  if (size.number() || other.number()) return false;
  const Polynomial& terms = *formulas_[size.formula() - 1];
  if (terms.size() != 1) return exact_quotient(other, size).has_value();
  // A product is 0 only if one of its factors is.
  return std::ranges::all_of(terms.begin()->first, [&](uint32_t factor) {
    return is_positive(factor, deepest_proof) ||
           std::ranges::all_of(*formulas_[other.formula() - 1], [&](const auto& term) {
             return std::ranges::binary_search(term.first, factor);
           });
  });
}

void Expressions::learn_positive(Expr size) {
  for (Exprs pending{size}; !pending.empty();) {
    const Expr each = pending.back();
    pending.pop_back();
    if (each.number() || !positive_.insert(each).second) continue;
    learned_.push_back(each);
    const Polynomial& terms = *formulas_[each.formula() - 1];
    if (terms.size() != 1 || !is_nonnegative(each)) continue;
    for (const uint32_t factor : terms.begin()->first) {
      pending.push_back(single(factor));
      std::ranges::copy(unknowns_[factor].positive_with, std::back_inserter(pending));
    }
  }
}

void Expressions::forget_learned_since(size_t count) {
  for (; learned_.size() > count; learned_.pop_back()) positive_.erase(learned_.back());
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
