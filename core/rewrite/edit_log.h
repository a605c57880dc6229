// Listens to the Editor during one Rewrite, and lists what was touched and how many bytes the file
// gained. Rewrite::commit() checks its rules against these lists, so it never scans the model.
#pragma once

#include <cstdint>
#include <vector>

#include "core/ir/model_builder.h"

namespace tare {

class EditLog : public EditListener {
 public:
  explicit EditLog(const Model& model);

  bool is_new(NodeId node) const { return node.index >= first_new_node_; }
  bool is_new(ValueId value) const { return value.index >= first_new_value_; }
  /// The nodes that it added, and that are still there.
  std::vector<NodeId> new_nodes() const;

  /// As the encoder counts it. Renaming a value is not counted.
  int64_t growth = 0;
  // These lists may repeat an entry.
  /// The nodes from before that were changed or removed.
  std::vector<NodeId> touched_nodes;
  /// The nodes that only read another value now.
  std::vector<NodeId> rewired_nodes;
  /// The initializers from before that were changed or removed.
  std::vector<ValueId> touched_weights;
  /// The values that got an initializer.
  std::vector<ValueId> stored_weights;
  /// The values that lost a reader.
  std::vector<ValueId> released;
  /// The values that gained or lost a reader in a nested graph, each with that graph.
  std::vector<std::pair<ValueId, GraphId>> captures;

  void entered(NodeId node) override;
  void leaving(NodeId node) override;
  void entered(ValueId weight) override;
  void leaving(ValueId weight) override;
  void rewired(NodeId node, ValueId from, ValueId to) override;

 private:
  void note_read(ValueId value, NodeId reader);

  const Model& model_;
  uint32_t first_new_node_;
  uint32_t first_new_value_;
};

}  // namespace tare
