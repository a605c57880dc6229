// Replaces a Block by the fused operator that its Plan names. Also adds what the operator needs: a
// bias made from the mask terms, casts and reshapes, and new sources for Shape nodes that read a
// value which is about to go.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "core/passes/attention/plan.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {

class Fuser {
 public:
  Fuser(GraphInfo& info, Rewriter& rewriter) : info_(info), rewriter_(rewriter) {}

  /// Returns whether the Rewrite was allowed.
  bool fuse(const Block& block, const Plan& plan);

  /// A bias that later blocks can share, with the last node of the block that it was made for.
  struct SharedBias {
    ValueId value;
    NodeId made_before;
  };
  /// The biases made so far, by their mask terms, element type and the sizes of the scores.
  using Biases = std::map<std::tuple<std::vector<MaskTerm>, ElementType, Exprs>, SharedBias>;

 private:
  GraphInfo& info_;
  Rewriter& rewriter_;
  Biases biases_;
};

}  // namespace tare::attention
