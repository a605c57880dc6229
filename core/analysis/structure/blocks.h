// Finds the blocks that a model's author would have named, where the exporter kept no names.
#pragma once

#include "core/analysis/structure/member_graph.h"

namespace tare {

/// Groups a product with its bias, norm and activation ("Conv + BatchNorm + Relu"), a norm that is
/// spelled out, and paths that part and meet again ("residual block 2").
void group_blocks(MemberGraph& graph, const Progress& progress);

/// Groups each stretch that runs from one fork or join to the next as a "stage".
void group_stages(MemberGraph& graph);

/// Groups the connected operators that lie between layers with weights, if they are many.
void group_glue(MemberGraph& graph);

}  // namespace tare
