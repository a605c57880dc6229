// What a block's mask terms come to, and how they become one bias that is added to the scores.
#pragma once

#include <vector>

#include "core/passes/attention/block.h"

namespace tare::attention {

enum class Masking : uint8_t { none, causal, bias };

/// Without a cache, the fused operators let a query see the keys up to its own position. With one,
/// they count from the end of the past, so `new_keys` gives the length of the rest.
Masking classify_masks(Scene& scene, const Block& block, std::optional<Expr> new_keys);

/// The terms that give the block's result when they are applied to zeros, and that is added to the
/// scores. Throws a Refusal if there are none, because a row that is masked throughout would
/// differ.
std::vector<MaskTerm> bias_terms(const Scene& scene, const Block& block);

}  // namespace tare::attention
