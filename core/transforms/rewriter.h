// What graph rewrites have in common: a node with all that is known of it, and edits that clean up
// after themselves and never let the file grow.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/shapes/node_view.h"
#include "core/transforms/rewriting.h"

namespace tare {

class Rewriter {
 public:
  /// Infers what can be proved of every value. That stays true while a pass keeps the model's
  /// meaning.
  explicit Rewriter(const PassContext& pass_context);

  /// Visits, in running order, each standard node that is still there, passes inference and has no
  /// unknown attribute.
  void for_each_node(const std::function<void(NodeId, const NodeView&)>& visit);
  NodeView view(NodeId node) const;
  /// The node that produces `value` in this graph, if it is one of these operators; or an empty id.
  NodeId producer(ValueId value, GraphId graph, std::initializer_list<std::string_view> ops) const;
  /// Whether nothing but one node needs the value.
  bool has_one_reader(ValueId value) const;
  /// The value of a constant all of whose elements are the same.
  std::optional<double> uniform_value(ValueId value) const;

  /// Whether a runtime may learn more about this node's outputs. It may not if they lead to a node
  /// that inference would then reject, such as one in a branch that is never taken: the model
  /// would stop loading. Records the skip.
  bool may_reveal(NodeId node);

  /// Removes a node whose first output equals `input`, and what only it read.
  bool forward(NodeId node, ValueId input, std::string reason);

  /// A node to be made. Each input is an existing value, or a tensor for a new constant.
  struct Replacement {
    struct Input {
      Input(ValueId existing) : value(existing) {}
      Input(TensorPtr constant) : tensor(std::move(constant)) {}
      ValueId value;
      TensorPtr tensor;
    };
    std::string op_type;
    std::vector<Input> inputs;
    std::vector<Attribute> attributes;
  };
  /// Puts `replacement` in the place of `nodes`, of which the first gives its first output and the
  /// others feed it. Takes name and notes from `heir`, or else from the first. Records the skip,
  /// and returns false, if a node is kept, a value is needed elsewhere, or the file would grow.
  bool replace(std::span<const NodeId> nodes, Replacement replacement, const std::string& reason,
               NodeId heir = {});
  /// Makes an input a small constant. It is not priced, since what computed the old input often
  /// goes only with the last of several readers.
  bool set_constant_input(NodeId node, size_t index, TensorPtr tensor, const std::string& reason);

  /// Removes those of these values that nothing uses any more, and then what only they needed.
  void sweep(std::vector<ValueId> values);
  /// What the file would lose if these nodes went, with all that only they need, except `spared`.
  int64_t bytes_freed(std::span<const NodeId> nodes, std::span<const ValueId> spared = {}) const;
  /// Takes a change in size from what this pass has saved so far. False if that is not enough.
  bool afford(int64_t growth);

  const PassContext& context;
  const Model& model;
  Editor& editor;
  const Facts& facts;

 private:
  /// Patterns may take for granted that such a node has the inputs and attributes of its schema.
  bool is_understood(NodeId id) const;
  bool is_sweepable(ValueId id) const;

  int64_t savings_ = 0;
  mutable std::map<ValueId, std::optional<double>> uniform_values_;
  std::unordered_set<NodeId> rejected_;
  std::unordered_set<NodeId> feeding_problems_;
  /// The constants that set_constant_input() made, by graph and content.
  std::map<std::pair<GraphId, std::string>, ValueId> made_;
};

/// About the most bytes that a constant takes in a graph.
int64_t most_constant_bytes(const Model& model, GraphId graph, size_t name_length, size_t rank,
                            uint64_t element_bytes);
/// False where a Constant node would be needed and the opset's cannot hold this type.
bool can_hold_constant(const Model& model, GraphId graph, ElementType type);
/// Whether a search operator's subgraph would stop capturing a value if this node went.
bool holds_last_capture(const Model& model, NodeId id, ValueId still_read = {});
TensorPtr int64_list(const std::vector<int64_t>& values);

}  // namespace tare
