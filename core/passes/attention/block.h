// What an attention block computes, whichever nodes spell it:
//
//   Softmax(scale × Q Kᵀ, then each mask term in order) V
//
// attention.cpp has a picture of the nodes.
#pragma once

#include <vector>

#include "core/passes/attention/layout.h"
#include "core/passes/attention/score_path.h"

namespace tare::attention {

/// One step of masking the scaled scores, such as Add(scores, mask) or Where(mask, -inf, scores).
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
  /// The value has three axes, of which the first is batch×head.
  bool has_merged_heads = false;

  bool fills() const { return kind == Kind::fill_where || kind == Kind::keep_where; }
  auto operator<=>(const MaskTerm&) const = default;
};

struct Block {
  NodeId softmax;
  /// The product of the probabilities with the values.
  NodeId last;
  /// All nodes of the ScorePath, side nodes included.
  std::vector<NodeId> nodes;

  /// The operands and the result, as the two products read and write them.
  View query, key, value, result;
  int64_t heads = 1;
  double scale = 1;
  std::vector<MaskTerm> terms;
  /// The block replaces NaN by 0 after the Softmax, so a fully masked row gives zeros.
  bool guards_nan = false;

  /// A value on the path: the scores before the Softmax, or the probabilities after it.
  struct Inner {
    View view;
    /// How many of the terms have been applied to it.
    size_t terms = 0;
  };
  std::vector<Inner> inner;
};

/// Throws a Refusal if the path computes something other than attention, or if a node outside it
/// needs the scores or the probabilities.
Block read_block(GraphInfo& info, NodeId softmax, const ScorePath& path);

/// The batch size of a term, which broadcasts with that of the scores.
Expr batch_of(const GraphInfo& info, const Block& block, const MaskTerm& term);

/// A mask at least this low acts as minus infinity: adding a score to it changes nothing.
inline constexpr double infinite_mask = -1e30;

}  // namespace tare::attention
