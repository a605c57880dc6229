// Copies a branch or a function's body into the place of the node that ran it.
#pragma once

#include <string>

#include "core/rewrite/rewriter.h"

namespace tare {

/// `graph` gets the node's inputs if it is a function, and gives the node's outputs. The copies get
/// `prefix` before their names, and the node is removed. Returns whether that was allowed.
bool inline_graph(Rewriter& rewriter, NodeId node, GraphId graph, const std::string& prefix,
                  const std::string& reason);

}  // namespace tare
