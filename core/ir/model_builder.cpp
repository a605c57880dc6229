#include "core/ir/model_builder.h"

namespace tare {

void ModelBuilder::link(Model::Links& links, Model::List& list, uint32_t item, uint32_t before) {
  const uint32_t previous = before == NodeId::none ? list.last : links[before].previous;
  links.edit(item) = {previous, before};
  (previous == NodeId::none ? list.first : links.edit(previous).next) = item;
  (before == NodeId::none ? list.last : links.edit(before).previous) = item;
}

void ModelBuilder::unlink(Model::Links& links, Model::List& list, uint32_t item) {
  const Model::Link old = links[item];
  (old.previous == NodeId::none ? list.first : links.edit(old.previous).next) = old.next;
  (old.next == NodeId::none ? list.last : links.edit(old.next).previous) = old.previous;
}

GraphId ModelBuilder::add_graph(Graph::Kind kind, GraphId parent) {
  Graph graph{.kind = kind, .parent = parent, .editable = kind != Graph::Kind::detached};
  if (parent) {
    graph.depth = model_.graph(parent).depth + 1;
    graph.editable &= model_.graph(parent).editable;
  }
  model_.members_.add({});
  return {model_.graphs_.add(std::move(graph))};
}

ValueId ModelBuilder::add_value(Value value) {
  const ValueId id{model_.value_links_.add({})};
  if (value.is_initializer()) {
    link(model_.value_links_, model_.members_.edit(value.graph.index).initializers, id.index,
         ValueId::none);
  }
  model_.values_.add(std::move(value));
  return id;
}

NodeId ModelBuilder::add_node(Node node, NodeId before) {
  const NodeId id{model_.node_links_.add({})};
  link(model_.node_links_, model_.members_.edit(node.graph.index).nodes, id.index, before.index);
  for (const ValueId output : node.outputs) {
    if (output) edit(output).producer = id;
  }
  for (const GraphId subgraph : node.subgraphs()) edit(subgraph).owner = id;
  const size_t inputs = node.inputs.size();
  node.use_slots.assign(inputs, 0);
  model_.nodes_.add(std::move(node));
  for (size_t index = 0; index < inputs; ++index) attach(id, index);
  ++model_.node_count_;
  return id;
}

NodeId ModelBuilder::first_node(GraphId graph) const {
  return {model_.members_[graph.index].nodes.first};
}

void ModelBuilder::move_node(NodeId node, NodeId before) {
  if (node == before) return;
  Model::List& list = model_.members_.edit(model_.node(node).graph.index).nodes;
  unlink(model_.node_links_, list, node.index);
  link(model_.node_links_, list, node.index, before.index);
}

void ModelBuilder::attach(NodeId node, size_t index) {
  const ValueId value = model_.node(node).inputs[index];
  if (!value) return;
  std::vector<Use>& uses = edit(value).uses;
  edit(node).use_slots[index] = static_cast<uint32_t>(uses.size());
  uses.push_back({node, static_cast<uint32_t>(index)});
}

void ModelBuilder::detach(NodeId node, size_t index) {
  const ValueId value = model_.node(node).inputs[index];
  if (!value) return;
  const uint32_t slot = model_.node(node).use_slots[index];
  std::vector<Use>& uses = edit(value).uses;
  const Use last = uses.back();
  uses.pop_back();
  if (slot == uses.size()) return;
  uses[slot] = last;
  edit(last.node).use_slots[last.input] = slot;
}

void ModelBuilder::set_input(NodeId node, size_t index, ValueId value) {
  if (Node& record = edit(node); index >= record.inputs.size()) {
    record.inputs.resize(index + 1);
    record.use_slots.resize(index + 1);
  }
  detach(node, index);
  edit(node).inputs[index] = value;
  attach(node, index);
}

void ModelBuilder::set_inputs(NodeId node, const std::vector<ValueId>& values) {
  for (size_t index = 0; index < model_.node(node).inputs.size(); ++index) detach(node, index);
  edit(node).inputs = values;
  edit(node).use_slots.assign(values.size(), 0);
  for (size_t index = 0; index < values.size(); ++index) attach(node, index);
}

void ModelBuilder::set_output(NodeId node, size_t index, ValueId value) {
  edit(node).outputs[index] = value;
  if (value) edit(value).producer = node;
}

void ModelBuilder::set_graph_inputs(GraphId graph, std::vector<ValueInfo> inputs) {
  for (const ValueInfo& old : *model_.graph(graph).inputs) edit(old.value).is_input = false;
  for (const ValueInfo& input : inputs) edit(input.value).is_input = true;
  edit(graph).inputs = std::move(inputs);
}

void ModelBuilder::set_graph_outputs(GraphId graph, std::vector<ValueInfo> outputs) {
  for (const ValueInfo& old : *model_.graph(graph).outputs) --edit(old.value).output_count;
  for (const ValueInfo& output : outputs) ++edit(output.value).output_count;
  edit(graph).outputs = std::move(outputs);
}

void ModelBuilder::set_initializer(ValueId value, TensorPtr dense, SparseTensorPtr sparse) {
  Value& record = edit(value);
  Model::List& list = model_.members_.edit(record.graph.index).initializers;
  const bool was_listed = record.is_initializer();
  record.initializer = std::move(dense);
  record.sparse_initializer = std::move(sparse);
  if (record.is_initializer() == was_listed) return;
  if (was_listed) {
    unlink(model_.value_links_, list, value.index);
  } else {
    link(model_.value_links_, list, value.index, ValueId::none);
  }
}

void ModelBuilder::remove(NodeId node) {
  const Node& record = model_.node(node);
  for (size_t index = 0; index < record.inputs.size(); ++index) detach(node, index);
  for (const GraphId subgraph : record.subgraphs()) remove(subgraph);
  for (const ValueId output : record.outputs) {
    if (output && model_.value(output).producer == node) remove(output);
  }
  unlink(model_.node_links_, model_.members_.edit(record.graph.index).nodes, node.index);
  model_.node_links_.edit(node.index).present = false;
  --model_.node_count_;
}

void ModelBuilder::remove(ValueId value) {
  if (!model_.contains(value)) return;
  if (const Value& record = model_.value(value); record.is_initializer()) {
    unlink(model_.value_links_, model_.members_.edit(record.graph.index).initializers, value.index);
  }
  model_.value_links_.edit(value.index).present = false;
}

void ModelBuilder::remove(GraphId graph) {
  for (const ValueInfo& output : *model_.graph(graph).outputs) --edit(output.value).output_count;
  for (const NodeId node : model_.nodes(graph)) remove(node);
  for (const ValueId initializer : model_.initializers(graph)) remove(initializer);
  for (const ValueInfo& input : *model_.graph(graph).inputs) remove(input.value);
  model_.members_.edit(graph.index).present = false;
}

}  // namespace tare
