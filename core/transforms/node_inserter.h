// Adds the nodes that a pass needs in front of one that exists, all named and noted alike.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ir/editor.h"

namespace tare {

class NodeInserter {
 public:
  struct Style {
    /// A node's name is this and its operator. Without it, nodes have no name.
    std::optional<std::string> name_prefix;
    Shared<Notes> notes;
    /// The name for an output of that operator.
    std::function<std::string(const std::string&)> value_name;
    /// Why each node is added. If it is empty, the nodes get no record of their own.
    std::string reason;
  };

  NodeInserter(Editor& editor, NodeId before, Style style);

  /// Returns the new node's output.
  ValueId add(std::string op_type, std::vector<ValueId> inputs,
              std::vector<Attribute> attributes = {});
  /// Gives a node its name, its notes and its graph, and new outputs until it has that many.
  Node draft(Node node, size_t outputs = 1);
  /// Adds a draft of the node, and returns its outputs.
  std::vector<ValueId> insert(Node node, size_t outputs = 1);

  ValueId constant(TensorPtr tensor);
  /// An int64 list, which is made once for each content.
  ValueId integers(const std::vector<int64_t>& values);
  /// The value itself if the types are the same.
  ValueId cast(ValueId value, ElementType from, ElementType to);

 protected:
  Editor& editor() const { return editor_; }

 private:
  Editor& editor_;
  NodeId before_;
  GraphId graph_;
  Style style_;
  std::map<std::vector<int64_t>, ValueId> lists_;
};

}  // namespace tare
