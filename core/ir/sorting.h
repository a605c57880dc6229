// Topological sorting, for files whose nodes are not listed in an order in which they can run.
#pragma once

#include "core/ir/model_builder.h"

namespace tare {

/// Puts a graph's nodes in running order, counting what their subgraphs read, and moves only
/// those that are needed earlier than they are listed. Throws an Error if they form a cycle.
void sort_nodes(ModelBuilder& builder, GraphId graph);

}  // namespace tare
