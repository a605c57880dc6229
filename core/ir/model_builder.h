// The only code that writes to a Model's tables. It keeps lists and use lists consistent and
// checks nothing else: the reader and the Editor build on it, and passes use the Editor.
#pragma once

#include <string>
#include <vector>

#include "core/ir/model.h"

namespace tare {

class ModelBuilder {
 public:
  ModelBuilder() = default;
  explicit ModelBuilder(const Model& base) : model_(base) { model_.as_read_ = false; }

  const Model& model() const { return model_; }
  Snapshot snapshot() const { return std::make_shared<const Model>(model_); }

  void set_header(Header header) { model_.header_ = std::move(header); }
  void set_origin(Origin origin) { model_.origin_ = std::move(origin); }
  void set_functions(std::vector<Function> functions) { model_.functions_ = std::move(functions); }

  /// Inputs, outputs and uses must be changed through the functions below, not through these.
  Node& edit(NodeId id) { return model_.nodes_.edit(id.index); }
  Value& edit(ValueId id) { return model_.values_.edit(id.index); }
  Graph& edit(GraphId id) { return model_.graphs_.edit(id.index); }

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
  static void link(Model::Links& links, Model::List& list, uint32_t item, uint32_t before);
  static void unlink(Model::Links& links, Model::List& list, uint32_t item);
  void attach(NodeId node, size_t index);
  void detach(NodeId node, size_t index);

  Model model_;
};

}  // namespace tare
