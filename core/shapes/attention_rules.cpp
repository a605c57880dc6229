#include "core/shapes/attention_rules.h"

#include "core/ir/operator_traits.h"

namespace tare {
namespace {

/// Batch, heads, length and head size, from either of the forms that the operators take.
std::optional<Exprs> by_heads(const Fact& operand, int64_t heads, Expressions& math) {
  if (operand.rank() == 4) return operand.dims;
  if (operand.rank() != 3 || heads < 1) return std::nullopt;
  const Exprs& dims = *operand.dims;
  return Exprs{dims[0], heads, dims[1], math.divide(dims[2], heads)};
}

}  // namespace

std::vector<Fact> attention_outputs(const NodeView& view, Expressions& expressions) {
  if (view.node.op_type == "RotaryEmbedding" && view.node.domain == runtime_domain)
    return {{view.input(0).element, view.input(0).dims}};
  const bool is_standard = view.node.is("Attention");
  if (!is_standard &&
      (view.node.op_type != "MultiHeadAttention" || view.node.domain != runtime_domain)) {
    return {};
  }
  const int64_t heads = view.integer(is_standard ? "q_num_heads" : "num_heads", 0);
  const int64_t key_heads = is_standard ? view.integer("kv_num_heads", 0) : heads;
  const auto query = by_heads(view.input(0), heads, expressions);
  const auto key = by_heads(view.input(1), key_heads, expressions);
  const auto value = by_heads(view.input(2), key_heads, expressions);
  if (!query || !key || !value) return {};

  Exprs result = *view.input(0).dims;
  result.back() = expressions.multiply(value->back(), result.size() == 3 ? heads : 1);
  std::vector<Fact> outputs{{view.input(0).element, std::move(result)},
                            {view.input(1).element, key},
                            {view.input(2).element, value}};
  const size_t first_past = is_standard ? 4 : 6;
  for (size_t cache = 0; cache < 2; ++cache) {
    if (!view.node.input(first_past + cache)) continue;
    const Fact& past = view.input(first_past + cache);
    // Given the length of the past, MultiHeadAttention takes the cache for a buffer of fixed size.
    const bool grows = past.rank() == 4 && (is_standard || !view.node.input(8));
    Expr& length = (*outputs[1 + cache].dims)[2];
    length = grows ? expressions.add((*past.dims)[2], length) : expressions.unknown_size();
  }
  return outputs;
}

}  // namespace tare
