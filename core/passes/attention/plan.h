// Which operator takes a block's place, and which of the values around it become its operands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/passes/attention/masks.h"
#include "core/passes/attention/trails.h"

namespace tare::attention {

struct Operand {
  /// From the block back to the value that the operator is given, which is last.
  Trail trail;

  /// With a cache, `trail` starts at the new part.
  ValueId past;
  /// From the block back to the past and the new part joined, which the operator then produces.
  Trail to_present;

  const View& source() const { return trail.back(); }
};

struct Plan {
  /// The standard Attention; otherwise ONNX Runtime's MultiHeadAttention.
  bool is_standard = false;
  /// What the operator computes in.
  ElementType type = ElementType::float32;
  /// Of queries and the result, and of keys and values.
  Form query_form = Form::flat;
  Form key_form = Form::flat;

  Operand query, key, value;
  /// From the block on to the value that the operator's result becomes, which is last.
  Trail result;

  int64_t key_heads = 1;
  float scale = 1;
  Masking masking = Masking::none;
  std::vector<MaskTerm> bias;
  /// That of the result. An operand with another one has to be broadcast first.
  Expr batch;

  bool has_cache() const { return static_cast<bool>(key.past); }
  const char* op_type() const { return is_standard ? "Attention" : "MultiHeadAttention"; }
};

/// Throws a Refusal if no operator can do it.
Plan make_plan(Scene& scene, const Block& block);

/// "6 heads of size 64, causal mask, with a cache".
std::string describe_plan(const Block& block, const Plan& plan);

}  // namespace tare::attention
