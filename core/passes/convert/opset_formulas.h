// Spells out an operator that an older opset lacks: Mish(x) is x * Tanh(Softplus(x)).
#pragma once

#include "core/rewrite/rewrite.h"

namespace tare {

/// Whether the node's operator came after that opset, and can be spelled out.
bool has_formula(const Node& node, int64_t target);

/// Replaces the node by others of its own opset, or refuses through the Rewrite.
void spell_out(Rewrite& rewrite, const NodeView& view);

}  // namespace tare
