// Which value of a result stands for which of the original, and which nodes it computes otherwise.
// Within one line of snapshots, that is read from the record of replacements. Between two files,
// values are paired by name, then by what they compute, and then by the order of the products.
#pragma once

#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

class Pairing {
 public:
  /// `by_name` is for two snapshots of one file of which neither was made from the other.
  Pairing(Snapshot original, Snapshot result, Progress& progress, bool by_name = false);

  const Model& original() const { return *original_; }
  const Model& result() const { return *result_; }
  /// Whether the result was made from the original, by passes and edits.
  bool is_recorded() const { return is_recorded_; }

  // These take ids of the original. A counterpart is an empty id if there is none.

  ValueId counterpart(ValueId value) const { return value ? values_[value.index] : ValueId{}; }
  NodeId counterpart(NodeId node) const;
  /// Unless the result has the same operator with the same attributes, equal weights, and the
  /// counterparts of the other inputs. What a node's subgraphs do is not its own change.
  bool is_changed(NodeId node) const { return changed_nodes_[node.index]; }
  /// Whether one of its own nodes is, or it returns something else.
  bool is_changed(GraphId graph) const { return changed_graphs_[graph.index]; }
  bool has_changes() const;

 private:
  void pair_by_name(Progress& progress);
  void pair_inputs_of_products();
  bool is_same(ValueId ours, ValueId theirs, Progress& progress) const;
  bool is_same(NodeId id, Progress& progress) const;
  bool returns_the_same(GraphId graph, Progress& progress) const;
  void mark_callers();

  Snapshot original_;
  Snapshot result_;
  bool is_recorded_;
  std::vector<ValueId> values_;
  std::vector<bool> changed_nodes_;
  std::vector<bool> changed_graphs_;
};

/// For SessionOptions: each random node of the result gets the seed of the one that it stands for.
std::vector<int> matching_seeds(const Snapshot& original, const Snapshot& result,
                                Progress& progress);

}  // namespace tare
