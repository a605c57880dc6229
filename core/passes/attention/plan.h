// Chooses the fused operator for a Block, and the values that become its inputs and its result. The
// operator splits heads, scales and extends caches itself, so the plan follows each operand's
// ViewChain as far back as the operator can do that work.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/passes/attention/masks.h"
#include "core/passes/attention/view_chain.h"

namespace tare::attention {

struct Operand {
  /// From the block back to the value that the operator will read, which is last. With a cache, it
  /// starts at the new part that is appended to the cache.
  ViewChain chain;

  /// The cache, if the operator takes it over.
  ValueId past;
  /// With a cache: from the block back to Concat(past, new part), which the operator will produce.
  ViewChain to_present;

  const View& source() const { return chain.back(); }
};

struct Plan {
  /// The standard Attention; otherwise ONNX Runtime's MultiHeadAttention.
  bool is_standard = false;
  /// What the operator computes in.
  ElementType type = ElementType::float32;
  /// The form of the queries and the result, and that of the keys and values.
  Form query_form = Form::flat;
  Form key_form = Form::flat;

  Operand query, key, value;
  /// From the block on to the value that the operator will replace, which is last.
  ViewChain result;

  int64_t key_heads = 1;
  float scale = 1;
  Masking masking = Masking::none;
  std::vector<MaskTerm> bias;
  /// The result's batch size. An operand with another one has to be broadcast first.
  Expr batch;

  bool has_cache() const { return static_cast<bool>(key.past); }
  const char* op_type() const { return is_standard ? "Attention" : "MultiHeadAttention"; }
};

/// Throws a Refusal if no fused operator computes the block.
Plan make_plan(GraphInfo& info, const Block& block);

/// "6 heads of size 64, causal mask, with a cache".
std::string describe_plan(const Block& block, const Plan& plan);

}  // namespace tare::attention
