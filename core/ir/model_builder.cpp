#include "core/ir/model_builder.h"

#include <stdexcept>

namespace tare {

void ModelBuilder::begin(EditListener& listener) {
  if (listener_) throw std::logic_error("transactions do not nest");
  listener_ = &listener;
  remember([this, count = model_.node_count_] { model_.node_count_ = count; });
}

void ModelBuilder::commit() {
  listener_ = nullptr;
  undo_.clear();
  old_links_.clear();
  old_members_.clear();
}

void ModelBuilder::roll_back() {
  listener_ = nullptr;
  for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
}

void ModelBuilder::set_header(Header header) {
  remember([this, old = model_.header_] { model_.header_ = old; });
  model_.header_ = std::move(header);
}

void ModelBuilder::set_functions(std::vector<Function> functions) {
  remember([this, old = model_.functions_] { model_.functions_ = old; });
  model_.functions_ = std::move(functions);
}

Node& ModelBuilder::edit(NodeId id) {
  Node& node = model_.nodes_.edit(id.index);
  if (listener_) remember([this, id, old = node]() mutable { edit(id) = std::move(old); });
  return node;
}

Value& ModelBuilder::edit(ValueId id) {
  Value& value = model_.values_.edit(id.index);
  if (!listener_) return value;
  // A constant may have any number of readers, so they are not copied: attach() and detach() undo
  // their own steps.
  std::vector<Use> uses = std::exchange(value.uses, {});
  remember([this, id, old = value]() mutable {
    old.uses = std::move(edit(id).uses);
    edit(id) = std::move(old);
  });
  value.uses = std::move(uses);
  return value;
}

Graph& ModelBuilder::edit(GraphId id) {
  Graph& graph = model_.graphs_.edit(id.index);
  if (listener_) remember([this, id, old = graph] { edit(id) = old; });
  return graph;
}

void ModelBuilder::change(NodeId id, const std::function<void(Node&)>& step) {
  if (listener_) listener_->leaving(id);
  step(edit(id));
  if (listener_) listener_->entered(id);
}

void ModelBuilder::set_successors(NodeId id, Shared<Successors> successors) {
  set_successors(model_.node_successors_, id.index, std::move(successors));
}

void ModelBuilder::set_successors(ValueId id, Shared<Successors> successors) {
  set_successors(model_.value_successors_, id.index, std::move(successors));
}

void ModelBuilder::set_successors(Model::SuccessorTable& table, uint32_t item,
                                  Shared<Successors> successors) {
  remember([&table, item, old = table[item]] { table.edit(item) = old; });
  table.edit(item) = std::move(successors);
}

Model::Link& ModelBuilder::edit_link(Model::Links& links, uint32_t item) {
  if (listener_) old_links_.emplace_back(&links, item, links[item]);
  remember([this] {
    const auto [table, index, old] = old_links_.back();
    table->edit(index) = old;
    old_links_.pop_back();
  });
  return links.edit(item);
}

Model::Members& ModelBuilder::edit_members(GraphId graph) {
  if (listener_) old_members_.emplace_back(graph, model_.members_[graph.index]);
  remember([this] {
    model_.members_.edit(old_members_.back().first.index) = old_members_.back().second;
    old_members_.pop_back();
  });
  return model_.members_.edit(graph.index);
}

uint32_t ModelBuilder::add_link(Model::Links& links) {
  const uint32_t item = links.add({.present = false});
  edit_link(links, item).present = true;
  return item;
}

void ModelBuilder::link(Model::Links& links, Model::List& list, uint32_t item, uint32_t before) {
  const uint32_t previous = before == NodeId::none ? list.last : links[before].previous;
  edit_link(links, item) = {previous, before};
  (previous == NodeId::none ? list.first : edit_link(links, previous).next) = item;
  (before == NodeId::none ? list.last : edit_link(links, before).previous) = item;
}

void ModelBuilder::unlink(Model::Links& links, Model::List& list, uint32_t item) {
  const Model::Link old = links[item];
  (old.previous == NodeId::none ? list.first : edit_link(links, old.previous).next) = old.next;
  (old.next == NodeId::none ? list.last : edit_link(links, old.next).previous) = old.previous;
}

GraphId ModelBuilder::add_graph(Graph::Kind kind, GraphId parent) {
  Graph graph{.kind = kind, .parent = parent, .editable = kind != Graph::Kind::detached};
  if (parent) {
    graph.depth = model_.graph(parent).depth + 1;
    graph.editable &= model_.graph(parent).editable;
  }
  edit_members({model_.members_.add({.present = false})}).present = true;
  return {model_.graphs_.add(std::move(graph))};
}

ValueId ModelBuilder::add_value(Value value) {
  const ValueId id{add_link(model_.value_links_)};
  const bool is_initializer = value.is_initializer();
  if (is_initializer)
    link(model_.value_links_, edit_members(value.graph).initializers, id.index, ValueId::none);
  model_.values_.add(std::move(value));
  model_.value_successors_.add({});
  if (is_initializer && listener_) listener_->entered(id);
  return id;
}

NodeId ModelBuilder::add_node(Node node, NodeId before) {
  const NodeId id{add_link(model_.node_links_)};
  link(model_.node_links_, edit_members(node.graph).nodes, id.index, before.index);
  for (const ValueId output : node.outputs) {
    if (output) edit(output).producer = id;
  }
  for (const GraphId subgraph : node.subgraphs()) edit(subgraph).owner = id;
  const size_t inputs = node.inputs.size();
  node.use_slots.assign(inputs, 0);
  model_.node_successors_.add({});
  model_.nodes_.add(std::move(node));
  for (size_t index = 0; index < inputs; ++index) attach(id, index);
  ++model_.node_count_;
  if (listener_) listener_->entered(id);
  return id;
}

NodeId ModelBuilder::first_node(GraphId graph) const {
  return {model_.members_[graph.index].nodes.first};
}

void ModelBuilder::move_node(NodeId node, NodeId before) {
  if (node == before) return;
  Model::List& list = edit_members(model_.node(node).graph).nodes;
  unlink(model_.node_links_, list, node.index);
  link(model_.node_links_, list, node.index, before.index);
}

void ModelBuilder::attach(NodeId node, size_t index) {
  const ValueId value = model_.node(node).inputs[index];
  if (!value) return;
  remember([this, value] { edit(value).uses.pop_back(); });
  std::vector<Use>& uses = model_.values_.edit(value.index).uses;
  model_.nodes_.edit(node.index).use_slots[index] = static_cast<uint32_t>(uses.size());
  uses.push_back({node, static_cast<uint32_t>(index)});
}

void ModelBuilder::detach(NodeId node, size_t index) {
  const ValueId value = model_.node(node).inputs[index];
  if (!value) return;
  const auto put = [this, value](uint32_t slot, Use use) {
    model_.values_.edit(value.index).uses[slot] = use;
    model_.nodes_.edit(use.node.index).use_slots[use.input] = slot;
  };
  const uint32_t slot = model_.node(node).use_slots[index];
  std::vector<Use>& uses = model_.values_.edit(value.index).uses;
  const Use last = uses.back();
  remember([this, value, put, slot, last, gone = uses[slot]] {
    edit(value).uses.emplace_back();
    put(static_cast<uint32_t>(model_.value(value).uses.size() - 1), last);
    put(slot, gone);
  });
  if (slot + 1 < uses.size()) put(slot, last);
  uses.pop_back();
}

void ModelBuilder::set_input(NodeId node, size_t index, ValueId value) {
  if (index >= model_.node(node).inputs.size()) {
    change(node, [&](Node& record) {
      record.inputs.resize(index + 1);
      record.use_slots.resize(index + 1);
    });
  }
  const ValueId old = model_.node(node).inputs[index];
  detach(node, index);
  remember([this, node, index, old] { edit(node).inputs[index] = old; });
  model_.nodes_.edit(node.index).inputs[index] = value;
  attach(node, index);
  if (listener_) listener_->rewired(node, old, value);
}

void ModelBuilder::set_inputs(NodeId node, const std::vector<ValueId>& values) {
  if (listener_) listener_->leaving(node);
  for (size_t index = 0; index < model_.node(node).inputs.size(); ++index) detach(node, index);
  Node& record = edit(node);
  record.inputs = values;
  record.use_slots.assign(values.size(), 0);
  for (size_t index = 0; index < values.size(); ++index) attach(node, index);
  if (listener_) listener_->entered(node);
}

void ModelBuilder::set_output(NodeId node, size_t index, ValueId value) {
  change(node, [&](Node& record) { record.outputs[index] = value; });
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
  const bool was_listed = model_.value(value).is_initializer();
  if (was_listed && listener_) listener_->leaving(value);
  Value& record = edit(value);
  record.initializer = std::move(dense);
  record.sparse_initializer = std::move(sparse);
  Model::List& list = edit_members(record.graph).initializers;
  if (was_listed && !record.is_initializer()) unlink(model_.value_links_, list, value.index);
  if (!was_listed && record.is_initializer())
    link(model_.value_links_, list, value.index, ValueId::none);
  if (record.is_initializer() && listener_) listener_->entered(value);
}

void ModelBuilder::remove(NodeId node) {
  if (listener_) listener_->leaving(node);
  const Node& record = model_.node(node);
  for (size_t index = 0; index < record.inputs.size(); ++index) detach(node, index);
  for (const GraphId subgraph : record.subgraphs()) remove(subgraph);
  for (const ValueId output : record.outputs) {
    if (output && model_.value(output).producer == node) remove(output);
  }
  unlink(model_.node_links_, edit_members(record.graph).nodes, node.index);
  edit_link(model_.node_links_, node.index).present = false;
  --model_.node_count_;
}

void ModelBuilder::remove(ValueId value) {
  if (!model_.contains(value)) return;
  if (const Value& record = model_.value(value); record.is_initializer()) {
    if (listener_) listener_->leaving(value);
    unlink(model_.value_links_, edit_members(record.graph).initializers, value.index);
  }
  edit_link(model_.value_links_, value.index).present = false;
}

void ModelBuilder::remove(GraphId graph) {
  for (const ValueInfo& output : *model_.graph(graph).outputs) --edit(output.value).output_count;
  for (const NodeId node : model_.nodes(graph)) remove(node);
  for (const ValueId initializer : model_.initializers(graph)) remove(initializer);
  for (const ValueInfo& input : *model_.graph(graph).inputs) remove(input.value);
  edit_members(graph).present = false;
}

}  // namespace tare
