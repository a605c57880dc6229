// Finds stacks: members that follow each other and are alike, such as layers.0 to layers.29.
//
// Two members are alike if their names differ only in numbers and they multiply by weights of the
// same sizes. What repeats may be several members, such as an attention block and a residual block.
#pragma once

#include "core/analysis/structure/member_graph.h"

namespace tare {

/// Groups each stack as a layer. If the stack is all that a scope does, that scope is the stack.
/// With `named_only`, a repeat must start with a scope.
void group_repeats(MemberGraph& graph, bool named_only, const Progress& progress);

}  // namespace tare
