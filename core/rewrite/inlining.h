// Copies a branch or a function's body into the place of the node that ran it.
#pragma once

#include <string>
#include <unordered_map>

#include "core/rewrite/rewriter.h"

namespace tare {

/// `graph` gets the node's inputs if it is a function, and gives the node's outputs. The copies get
/// `prefix` before their names, and the node is removed. Returns whether that was allowed.
bool inline_graph(Rewriter& rewriter, NodeId node, GraphId graph, const std::string& prefix,
                  const std::string& reason);

class Rewrite;
/// For each value of a graph, the one that stands for it.
using Copies = std::unordered_map<ValueId, ValueId>;

/// Copies a nested graph's weights and nodes before `place`. `copies` says what stands for its
/// inputs, and perhaps for weights and outer values. Returns that, with every value that it
/// defines.
Copies copy_graph_before(Rewrite& rewrite, Editor& editor, NodeId place, GraphId graph,
                         const std::string& prefix, Copies copies);

}  // namespace tare
