// Recovers the modules of the source model from the names or metadata of one graph's nodes.
// The node "/encoder/layers.0/Add" is in the scope "layers.0", whose parent is "encoder".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct NodeScopes {
  struct Scope {
    std::string name;
    std::string type;
    uint32_t parent = 0;
    uint32_t depth = 0;
  };

  /// The first is the graph itself; each comes after its parent.
  std::vector<Scope> scopes;
  /// In the order of the nodes given.
  std::vector<uint32_t> scope_of;
};

/// `nodes` are operators of one graph in running order. One that names no scope gets the innermost
/// that it shares with a node before it and a node after it, or else that of its readers. One at
/// the top joins a scope that it both reads from and leads only into.
NodeScopes find_node_scopes(const Model& model, std::span<const NodeId> nodes,
                            const Progress& progress);

}  // namespace tare
