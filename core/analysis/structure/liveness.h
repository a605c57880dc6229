// Finds the nodes, values and graphs that a model's outputs depend on, in subgraphs and functions
// too. The rest is dead code. Takes linear time.
#pragma once

#include <vector>

#include "core/ir/keep_list.h"
#include "core/ir/model.h"

namespace tare {

class Liveness {
 public:
  /// What `keep` names counts as needed, along with all that it needs.
  explicit Liveness(const Model& model, const Kept& keep = {});

  bool needs(NodeId node) const { return nodes_[node.index]; }
  bool needs(ValueId value) const { return values_[value.index]; }
  bool needs(GraphId graph) const { return graphs_[graph.index]; }

 private:
  class Marker;

  std::vector<bool> nodes_;
  std::vector<bool> values_;
  std::vector<bool> graphs_;
};

}  // namespace tare
