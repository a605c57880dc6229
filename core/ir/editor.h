// The only way to change a model. It works on its own copy, keeps use lists and names right,
// and records each change with its reason, and what replaced what. Passes add nodes through a
// Rewrite, which is a transaction on an Editor.
//
// Callers keep the running order: a new node goes after what it reads and before its readers.
// Names given here are suggestions, and finish() changes those that would clash in some scope.
// A reference into model() may be out of date after an edit, but stays valid until finish().
#pragma once

#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/ir/change.h"
#include "core/ir/model_builder.h"

namespace tare {

/// A snapshot and how it differs from the one before.
struct Edit {
  Snapshot model;
  std::vector<Change> changes;
  /// Sentences that the user should read.
  std::vector<std::string> notes;
};

bool can_hold_initializers(const Model& model, GraphId graph);

class Editor {
 public:
  explicit Editor(Snapshot base);

  const Model& model() const { return builder_.model(); }
  /// The model before any of these edits.
  const Model& base() const { return *base_; }
  bool has_edits() const { return edited_; }
  /// Renames what clashes, updates declarations, and returns the base itself if nothing changed.
  Edit finish() &&;

  /// The edits from here to commit() can be taken back, with their records and notes.
  void begin(EditListener& listener);
  void commit() { builder_.commit(); }
  void roll_back();

  /// A value for a new node to produce.
  ValueId add_value(GraphId graph, std::string name, Shared<Type> type = {});
  /// Adds a node to `node.graph`, before `before` or last. It takes over its outputs from
  /// whatever produced or stored them. With a reason, it is recorded.
  NodeId add_node(Node node, NodeId before, std::string reason = {});
  NodeId first_node(GraphId graph) const { return builder_.first_node(graph); }
  /// Adds an initializer, or a leading Constant node where the graph cannot have one.
  ValueId add_constant(GraphId graph, std::string name, TensorPtr tensor);

  /// The same for a value that exists. A node that produced it must then be removed.
  void store_constant(ValueId value, TensorPtr tensor);
  /// Gives a value without a producer an initializer, in a graph that may have one.
  void set_initializer(ValueId value, TensorPtr dense, SparseTensorPtr sparse);
  /// An empty graph, for the attribute of a node that will be added to `parent`.
  GraphId add_graph(GraphId parent, std::optional<std::string> name);

  void set_input(NodeId node, size_t index, ValueId value);
  void set_inputs(NodeId node, const std::vector<ValueId>& values);
  /// Makes every node that reads `from` read `to`, its successor. Graph outputs stay as they are.
  void replace_uses(ValueId from, ValueId to);
  /// Makes the producer of `from` produce `to`, a later value of the same graph, in its place.
  void produce_instead(ValueId from, ValueId to);
  /// Replaces what an initializer or a Constant node holds.
  void set_tensor(ValueId weight, TensorPtr tensor);
  /// Moves a weight that is no graph output to an enclosing graph. Returns it, or its successor.
  ValueId hoist(ValueId weight, GraphId graph, std::string reason);
  /// Lets every node of its graph read a weight, which a Constant node further down would not.
  void move_constant_to_front(ValueId weight);
  /// Adds the attribute, or replaces the one of its name.
  void set_attribute(NodeId node, Attribute attribute);
  void remove_attribute(NodeId node, std::string_view name);
  void rename(NodeId node, std::string name);
  void rename(ValueId value, std::string name);
  /// Has finish() check a value's name for clashes, because more nodes can now see it.
  void expose(ValueId value) { exposed_.push_back(value); }

  /// Its outputs must have no readers left by the time of finish(). With a reason, it is recorded.
  void remove_node(NodeId node, std::string reason = {});
  /// The same for an initializer or a Constant node.
  void remove_weight(ValueId weight, std::string reason = {});
  void remove_functions(const std::unordered_set<GraphId>& bodies, const std::string& reason);

  /// Notes what has taken the place of a node or a value, or was copied from it.
  void add_successors(NodeId node, const Shared<Successors>& successors);
  void add_successors(ValueId value, const Shared<Successors>& successors);

  // These record nothing, since one record() usually covers many of them.
  void set_header(Header header);
  void set_functions(std::vector<Function> functions);
  void set_extras(NodeId node, Extras extras);
  void set_extras(GraphId graph, Extras extras);
  /// An input that is left out, and has no initializer, is removed.
  void set_inputs(GraphId graph, std::vector<ValueInfo> inputs);
  void set_outputs(GraphId graph, std::vector<ValueInfo> outputs);
  void set_value_infos(GraphId graph, std::vector<ValueInfo> infos);
  void set_type(ValueId value, Shared<Type> type);
  /// Leaves only the element type in each value_info about an inner tensor.
  void forget_shape(ValueId value);

  /// A sentence that the user should read, such as that the model now needs another runtime.
  void note(std::string sentence);
  void record(Change change);
  void record(Change::Action action, NodeId node, std::string reason);
  void record(Change::Action action, ValueId value, std::string reason);
  template <typename Subject>
  void skip(Subject subject, std::string reason) {
    record(Change::Action::skipped, subject, std::move(reason));
  }

 private:
  /// How much had been done when a transaction began.
  struct Savepoint {
    size_t changes = 0;
    size_t notes = 0;
    size_t forgotten_shapes = 0;
    size_t exposed = 0;
    size_t added = 0;
    bool edited = false;
  };

  ModelBuilder& edit();
  /// Takes a value's initializer away, because a node is about to produce it.
  void vacate(ValueId value);
  void note_read(ValueId value, GraphId from);
  void note_initializer_change(ValueId value);
  void settle_constant_inputs();

  Snapshot base_;
  ModelBuilder builder_;
  std::vector<Change> changes_;
  std::vector<std::string> notes_;
  /// Values whose names are new, or are now seen from more places.
  std::vector<ValueId> exposed_;
  /// Nodes whose names are new.
  std::vector<NodeId> added_;
  std::vector<ValueId> forgotten_shapes_;
  Savepoint savepoint_;
  bool edited_ = false;
  bool constant_inputs_changed_ = false;
};

}  // namespace tare
