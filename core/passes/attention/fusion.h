// Puts a fused operator in a block's place, as planned.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "core/passes/attention/plan.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {

class Fuser {
 public:
  Fuser(Scene& scene, Rewriter& rewriter) : scene_(scene), rewriter_(rewriter) {}

  /// Returns whether the Rewrite was allowed.
  bool fuse(const Block& block, const Plan& plan);

  /// A bias that later blocks can share, with the last node of the block that it was made for.
  struct SharedBias {
    ValueId value;
    NodeId made_before;
  };
  /// By terms, type and the sizes of the scores.
  using Biases = std::map<std::tuple<std::vector<MaskTerm>, ElementType, Exprs>, SharedBias>;

 private:
  Scene& scene_;
  Rewriter& rewriter_;
  Biases biases_;
};

}  // namespace tare::attention
