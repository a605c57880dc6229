// An attention block as mathematics: Softmax(scale × Q Kᵀ, masked) V.
#pragma once

#include <vector>

#include "core/passes/attention/layout.h"
#include "core/passes/attention/spine.h"

namespace tare::attention {

/// One thing that is done to the scaled scores.
struct MaskTerm {
  enum class Kind : uint8_t {
    add,         ///< Adds `number` times the value.
    fill_where,  ///< Puts `number` where the value is true.
    keep_where,  ///< Puts `number` where the value is false.
    floor,       ///< Raises what is less to `number`. Has no value.
  };

  Kind kind = Kind::add;
  ValueId value;
  double number = 1;
  /// It has three axes, of which the first is batch×head.
  bool has_merged_heads = false;

  bool fills() const { return kind == Kind::fill_where || kind == Kind::keep_where; }
  auto operator<=>(const MaskTerm&) const = default;
};

struct Block {
  NodeId softmax;
  /// The product with the values.
  NodeId last;
  /// All of the spine's nodes.
  std::vector<NodeId> nodes;

  /// As the products read and write them.
  View query, key, value, result;
  int64_t heads = 1;
  double scale = 1;
  std::vector<MaskTerm> terms;
  /// Rows that are masked throughout by minus infinity give zeros, not NaN.
  bool guards_nan = false;

  /// Scores or probabilities.
  struct Inner {
    View view;
    /// How many of the terms have been applied to it.
    size_t terms = 0;
  };
  std::vector<Inner> inner;
};

/// Throws a Refusal if the spine computes anything else, or something else needs a part of it.
Block read_block(Scene& scene, NodeId softmax, const Spine& spine);

/// The batch size of a term, which broadcasts with that of the scores.
Expr batch_of(const Scene& scene, const Block& block, const MaskTerm& term);

/// A mask at least this low swallows any score that is added to it, as minus infinity does.
inline constexpr double swallowing_mask = -1e30;

}  // namespace tare::attention
