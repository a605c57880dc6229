// Turns a block's mask terms into what a fused operator takes: no mask, its `causal` flag, or one
// bias that is added to the scores.
//
//   Where(hidden, -inf, scores + padding)    bias = Where(hidden, -inf, padding)
#pragma once

#include <vector>

#include "core/passes/attention/block.h"

namespace tare::attention {

enum class Masking : uint8_t { none, causal, bias };

/// Which of the three the terms amount to. The operators' causal mask lets query i see the keys up
/// to position i, counted from the end of the cache if there is one. `new_keys` is then the number
/// of keys that are not from the cache.
Masking classify_masks(GraphInfo& info, const Block& block, std::optional<Expr> new_keys);

/// The terms that build the bias when they are applied to zeros. Throws a Refusal if no bias gives
/// the block's result, which can happen in a row whose keys are all masked.
std::vector<MaskTerm> bias_terms(const GraphInfo& info, const Block& block);

}  // namespace tare::attention
