// The weights and nodes that passes must leave as they are.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// As the user gave it, which may be several edits ago.
struct KeepList {
  /// Matched against the names of nodes and values.
  std::vector<std::string> globs;
  /// For choices made by pointing, since sibling graphs may use one name for different things.
  std::set<NodeId> nodes;
  std::set<ValueId> values;
  /// Every node of these operators.
  std::vector<std::string> operators;

  bool empty() const {
    return globs.empty() && nodes.empty() && values.empty() && operators.empty();
  }
  bool operator==(const KeepList&) const = default;
};

/// What a KeepList means in one snapshot: what it names, and what has replaced that since. A node
/// is kept with any of its outputs, and a value with its producer.
class Kept {
 public:
  Kept() = default;
  /// Takes time in proportion to the model.
  Kept(const Model& model, const KeepList& list);

  /// Adds what another keeps in the same snapshot.
  Kept& operator|=(const Kept& other);

  bool empty() const { return nodes_.empty(); }
  bool has(NodeId node) const { return node.index < nodes_.size() && nodes_[node.index]; }
  bool has(ValueId value) const { return value.index < values_.size() && values_[value.index]; }

 private:
  std::vector<bool> nodes_;
  std::vector<bool> values_;
};

/// The globs and operators that name nothing that the model has or had: usually typing mistakes.
KeepList unmatched(const KeepList& list, const Model& model);

}  // namespace tare
