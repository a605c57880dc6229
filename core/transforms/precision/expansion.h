// Puts a few nodes in the place of one. The last of them gives its output.
#pragma once

#include <string>

#include "core/transforms/node_inserter.h"

namespace tare {

class Expansion : public NodeInserter {
 public:
  Expansion(Editor& editor, NodeId old);

  const Node& old() const { return old_; }
  /// Adds the last node, and after it what a Gemm adds to its product. Removes the old node.
  void finish(Node last, std::string reason);

 private:
  NodeId id_;
  Node old_;
};

}  // namespace tare
