// The only code that writes to a Model's tables. It keeps lists and use lists consistent and
// checks nothing else: the reader and the Editor build on it, and passes use the Editor.
#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// Is told of each step of a transaction. A change in place is reported as leaving(), then
/// entered().
class EditListener {
 public:
  virtual ~EditListener() = default;

  virtual void entered(NodeId node) = 0;
  virtual void leaving(NodeId node) = 0;
  /// These two are about initializers.
  virtual void entered(ValueId weight) = 0;
  virtual void leaving(ValueId weight) = 0;
  /// A node's input was `from`, and now is `to`. Either may be empty.
  virtual void rewired(NodeId node, ValueId from, ValueId to) = 0;
};

class ModelBuilder {
 public:
  ModelBuilder() = default;
  explicit ModelBuilder(const Model& base) : model_(base) { model_.as_read_ = false; }

  const Model& model() const { return model_; }
  Snapshot snapshot() const { return std::make_shared<const Model>(model_); }

  /// Until the transaction ends, each step is told to the listener and can be taken back. That
  /// costs what the steps cost, however large the model is.
  void begin(EditListener& listener);
  void commit();
  /// The ids that were handed out meanwhile stay unused.
  void roll_back();

  void set_header(Header header);
  void set_origin(Origin origin) { model_.origin_ = std::move(origin); }
  void set_functions(std::vector<Function> functions);

  /// Inputs, outputs and uses must be changed through the functions below, not through these.
  Node& edit(NodeId id);
  Value& edit(ValueId id);
  Graph& edit(GraphId id);
  /// As edit(), for a change that a listener should hear of.
  void change(NodeId id, const std::function<void(Node&)>& step);

  void set_successors(NodeId id, Shared<Successors> successors);
  void set_successors(ValueId id, Shared<Successors> successors);

  GraphId add_graph(Graph::Kind kind, GraphId parent = {});
  /// A value that has an initializer joins the end of its graph's initializers.
  ValueId add_value(Value value);
  /// Connects the node's inputs, outputs and subgraphs. It goes before `before`, or last.
  NodeId add_node(Node node, NodeId before = {});
  NodeId first_node(GraphId graph) const;
  void move_node(NodeId node, NodeId before = {});

  void set_input(NodeId node, size_t index, ValueId value);
  void set_inputs(NodeId node, const std::vector<ValueId>& values);
  void set_output(NodeId node, size_t index, ValueId value);
  void set_graph_inputs(GraphId graph, std::vector<ValueInfo> inputs);
  void set_graph_outputs(GraphId graph, std::vector<ValueInfo> outputs);
  /// Gives a value that has no producer an initializer, or replaces or clears the one it has.
  void set_initializer(ValueId value, TensorPtr dense, SparseTensorPtr sparse = {});

  /// Also removes its subgraphs, and the outputs that it still produces.
  void remove(NodeId node);
  void remove(ValueId value);
  void remove(GraphId graph);

 private:
  template <typename Undo>
  void remember(Undo undo) {
    if (listener_) undo_.emplace_back(std::move(undo));
  }
  void set_successors(Model::SuccessorTable& table, uint32_t item, Shared<Successors> successors);
  Model::Link& edit_link(Model::Links& links, uint32_t item);
  Model::Members& edit_members(GraphId graph);
  uint32_t add_link(Model::Links& links);
  void link(Model::Links& links, Model::List& list, uint32_t item, uint32_t before);
  void unlink(Model::Links& links, Model::List& list, uint32_t item);
  void attach(NodeId node, size_t index);
  void detach(NodeId node, size_t index);

  Model model_;
  EditListener* listener_ = nullptr;
  std::vector<std::function<void()>> undo_;
  /// What the commonest steps of `undo_` restore. In the steps themselves it would cost an
  /// allocation each.
  std::vector<std::tuple<Model::Links*, uint32_t, Model::Link>> old_links_;
  std::vector<std::pair<GraphId, Model::Members>> old_members_;
};

}  // namespace tare
