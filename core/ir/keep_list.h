// The weights and nodes that passes must leave as they are.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/ir/model.h"

namespace tare {

struct KeepList {
  /// Matched against the names of nodes and values; see matches_glob().
  std::vector<std::string> globs;
  /// For choices made by pointing, since sibling graphs may use one name for different things.
  std::set<NodeId> nodes;
  std::set<ValueId> values;

  bool empty() const { return globs.empty() && nodes.empty() && values.empty(); }
  /// A node is kept with any of its outputs, and a value with its producer.
  bool keeps(const Model& model, NodeId node) const;
  bool keeps(const Model& model, ValueId value) const;

  bool operator==(const KeepList&) const = default;
};

/// The globs that name nothing in the model, which is usually a typing mistake.
std::vector<std::string> unmatched_globs(const KeepList& keep, const Model& model);

}  // namespace tare
