// A pass's view of the graph: its nodes with all that is proved of them, and what its rewrites
// share. The changes themselves are made by a Rewrite; see rewrite.h.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/ir/operator_traits.h"
#include "core/rewrite/pass.h"
#include "core/shapes/node_view.h"

namespace tare {

class Rewriter {
 public:
  explicit Rewriter(const PassContext& pass_context);

  /// The proved type and shape of each value, as of the start of the pass. They stay true as long
  /// as the pass keeps the model's meaning. Inferred on first use.
  const Facts& facts() const { return context.facts(); }

  /// Visits, in running order, each standard node that passes inference and has no unknown
  /// attribute. A node that a rewrite adds, or gives another input, is visited again.
  void for_each_node(const std::function<void(NodeId, const NodeView&)>& visit);
  NodeView view(NodeId node) const;
  /// The node that produces `value` in this graph, if it is one of these operators; or an empty id.
  NodeId producer(ValueId value, GraphId graph, std::initializer_list<std::string_view> ops) const;
  /// The same for an operator with any of these traits.
  NodeId producer(ValueId value, GraphId graph, Trait traits) const;
  /// Whether nothing but one node needs the value.
  bool has_one_reader(ValueId value) const;
  /// The value of a constant all of whose elements are the same.
  std::optional<double> uniform_value(ValueId value) const;

  /// Whether a rewrite may make this node's outputs constant, or their shapes better known. It may
  /// not if they lead to a node that shape inference would then reject, such as one in a branch
  /// that is never taken: the model would stop loading. Records the skip if not.
  bool may_reveal(NodeId node);
  /// Why a node must not be merged, folded or fused, or null.
  const char* why_structure_stays(NodeId node) const;

  /// Lets its Rewrites grow the file by this much, as if the pass had saved it.
  void grant(int64_t bytes) { savings_ += bytes; }

  /// The commonest rewrite: removes a node whose first output equals `value`.
  bool bypass(NodeId node, ValueId value, std::string reason);

  const PassContext& context;
  const Model& model;
  Editor& editor;

 private:
  friend class Rewrite;

  struct Problems {
    std::unordered_set<NodeId> nodes;
    /// Every node that one of those depends on.
    std::unordered_set<NodeId> upstream;
  };
  const Problems& problems() const;
  /// Patterns may take for granted that such a node has the inputs and attributes of its schema.
  bool is_understood(NodeId id) const;
  /// The graph's first node before this pass. Inserting before it keeps new nodes in the order in
  /// which they were added.
  NodeId front_of(GraphId graph);
  ValueId& shared_constant(GraphId graph, const Tensor& tensor);
  void revisit(std::span<const NodeId> nodes);

  int64_t savings_ = 0;
  std::deque<NodeId> worklist_;
  std::unordered_set<NodeId> waiting_;
  bool is_visiting_ = false;
  std::map<GraphId, NodeId> fronts_;
  std::map<std::pair<GraphId, std::string>, ValueId> constants_;
  mutable std::optional<Problems> problems_;
  mutable std::map<ValueId, std::optional<double>> uniform_values_;
};

/// False where a Constant node would be needed and the opset's cannot hold this type.
bool can_hold_constant(const Model& model, GraphId graph, ElementType type);

inline constexpr const char* quantized_reason =
    "it is part of the quantization, by whose structure runtimes choose their kernels";
inline constexpr const char* custom_reader_reason =
    "a custom operator reads it, and may need it stored";

}  // namespace tare
