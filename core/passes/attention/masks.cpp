#include "core/passes/attention/masks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare::attention {
namespace {

/// No score that means anything lies below this: float32 rounds such a one by dozens, and its
/// exponential by orders of magnitude. Scores do reach -10,000.
constexpr double below_any_score = -1e9;

/// Whether a key whose score is replaced by the term's number has no weight beside any other key.
bool fill_hides(const GraphInfo& info, const Block& block, const MaskTerm& term) {
  constexpr double lowest_float16 = -65504;
  const bool is_half = info.facts[block.query.value].element == ElementType::float16;
  return term.number <= below_any_score ||
         (is_half && term.number <= lowest_float16 * std::max(block.scale, 1.0));
}

MaybeFormula sum_of_masks(GraphInfo& info, const Block& block) {
  const GraphId graph = info.model.node(block.softmax).graph;
  MaybeFormula sum = Formula::uniform(0);
  for (const MaskTerm& term : block.terms) {
    const std::array operands{
        sum, term.value ? info.formulas.of(term.value, graph) : Formula::uniform(0)};
    sum = pointwise(operands, [&](std::span<const double> x) {
      if (term.kind == MaskTerm::Kind::add) return x[0] + term.number * x[1];
      if (term.kind == MaskTerm::Kind::floor) return std::max(x[0], term.number);
      const bool is_filled = (x[1] != 0) == (term.kind == MaskTerm::Kind::fill_where);
      return is_filled ? -std::numeric_limits<double>::infinity() : x[0];
    });
  }
  return sum;
}

/// Whether it is picked from a stored table of ordinary numbers, as a bias by position is.
bool is_small_bias(const GraphInfo& info, const MaskTerm& term) {
  constexpr uint64_t largest_table = 1 << 22;
  constexpr double largest_bias = 1000;
  ValueId value = term.value;
  for (int steps = 0; steps < 16; ++steps) {
    if (const TensorPtr table = constant_tensor(info.model, value)) {
      return is_numeric(*table) && table->count() <= largest_table &&
             std::ranges::all_of(read_numbers(*table), [&](double each) {
               return std::abs(each * term.number) < largest_bias;
             });
    }
    const NodeId id = info.producer(value, info.model.value(value).graph);
    if (!id) break;
    const Node& node = info.model.node(id);
    if (!has_trait(node, Trait::layout | Trait::gather) && !info.is_no_op(id)) break;
    value = node.input(0);
  }
  return false;
}

}  // namespace

Masking classify_masks(GraphInfo& info, const Block& block, std::optional<Expr> new_keys) {
  const MaybeFormula sum = sum_of_masks(info, block);
  const auto fills_without_hiding = [&](const MaskTerm& term) {
    return term.fills() && !fill_hides(info, block, term);
  };
  if (!sum || (*sum->levels)[1] != 0 || std::ranges::any_of(block.terms, fills_without_hiding))
    return Masking::bias;
  if (sum->number()) return Masking::none;

  // A key is seen where offset + query - key is not negative.
  const Expr queries = size_of(block.query.layout, Role::row);
  const Expr keys = size_of(block.key.layout, Role::row);
  if (!sum->slopes.contains(0)) return Masking::bias;
  const Expr columns = sum->slopes.at(0).extent;
  std::map<size_t, Formula::Slope> causal{{0, {-1, columns}}};
  if (queries != 1) causal[1] = {1, queries};
  if (sum->slopes != causal || info.math.add(sum->offset, queries) != columns ||
      !info.math.is_nonnegative(sum->offset) || (sum->may_be_short && columns != keys)) {
    return Masking::bias;
  }
  // To fit the scores, the mask has a column for each key, or just one and then hides nothing.
  if (queries == 1) return Masking::none;
  const bool is_aligned = new_keys.value_or(keys) == queries;
  return is_aligned && (*sum->levels)[0] <= infinite_mask ? Masking::causal : Masking::bias;
}

std::vector<MaskTerm> bias_terms(const GraphInfo& info, const Block& block) {
  std::vector<MaskTerm> terms = block.terms;
  for (size_t i = 0; i < terms.size(); ++i) {
    const double fill = block.terms[i].number;
    if (!terms[i].fills() || fill <= infinite_mask) continue;
    if (!fill_hides(info, block, block.terms[i]))
      throw Refusal("it replaces scores by a number that is no mask, since others may be lower");

    // A row that is filled throughout weighs all keys alike. So does a bias that swallows the
    // scores, unless another term decides among the keys of such a row.
    for (size_t j = 0; j < terms.size(); ++j) {
      const MaskTerm& other = block.terms[j];
      const bool agrees = other.kind == MaskTerm::Kind::add
                              ? j < i && is_small_bias(info, other)
                              : !other.fills() || other.number == fill;
      if (!agrees) {
        throw Refusal(
            "it replaces scores by a finite number beside another mask, which no bias does "
            "in a row that is masked throughout");
      }
    }
    terms[i].number = infinite_mask;
  }
  return terms;
}

}  // namespace tare::attention
