#include "core/ir/editor.h"

#include <algorithm>

#include "core/ir/naming.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using Action = Change::Action;

Shared<Successors> joined(const Shared<Successors>& earlier, const Shared<Successors>& later) {
  if (!earlier) return later;
  Successors all = *earlier;
  std::ranges::copy(later->nodes, std::back_inserter(all.nodes));
  std::ranges::copy(later->values, std::back_inserter(all.values));
  return all;
}

/// A value_info for an undefined name must not come to describe a value that now has that name.
void drop_stray_infos(ModelBuilder& builder, std::span<const ValueId> exposed) {
  const Model& model = builder.model();
  std::unordered_set<std::string> names;
  const auto is_captured = [&](const ValueInfo& info) {
    if (info.value) return false;
    if (names.empty()) {
      for (const ValueId value : exposed) names.insert(model.value(value).name);
    }
    return names.contains(*info.stray_name);
  };
  for (const GraphId graph : model.graphs()) {
    if (std::ranges::none_of(*model.graph(graph).value_infos, is_captured)) continue;
    std::vector<ValueInfo> infos = *model.graph(graph).value_infos;
    std::erase_if(infos, is_captured);
    builder.edit(graph).value_infos = std::move(infos);
  }
}

void drop_shapes(ModelBuilder& builder, const std::unordered_set<ValueId>& values) {
  const Model& model = builder.model();
  const auto is_meant = [&](const ValueInfo& info) { return values.contains(info.value); };
  for (const GraphId graph : model.graphs()) {
    if (std::ranges::none_of(*model.graph(graph).value_infos, is_meant)) continue;
    std::vector<ValueInfo> infos = *model.graph(graph).value_infos;
    for (ValueInfo& info : infos) {
      if (is_meant(info)) info.type = model.value(info.value).type;
    }
    builder.edit(graph).value_infos = std::move(infos);
  }
}

}  // namespace

bool can_hold_initializers(const Model& model, GraphId graph) {
  // Up to IR 3 an initializer must be an input too, which only the main graph can afford.
  return graph == main_graph ||
         (model.graph(graph).kind == Graph::Kind::nested && model.ir_version() >= 4);
}

Editor::Editor(Snapshot base) : base_(std::move(base)), builder_(*base_) {}

ModelBuilder& Editor::edit() {
  edited_ = true;
  return builder_;
}

Edit Editor::finish() && {
  if (!edited_) return {std::move(base_), std::move(changes_), std::move(notes_)};
  if (constant_inputs_changed_) settle_constant_inputs();
  settle_value_names(builder_, exposed_);
  settle_node_names(builder_, added_);
  if (!exposed_.empty()) drop_stray_infos(builder_, exposed_);
  if (!forgotten_shapes_.empty())
    drop_shapes(builder_, {forgotten_shapes_.begin(), forgotten_shapes_.end()});
  return {builder_.snapshot(), std::move(changes_), std::move(notes_)};
}

void Editor::begin(EditListener& listener) {
  builder_.begin(listener);
  savepoint_ = {changes_.size(), notes_.size(), forgotten_shapes_.size(),
                exposed_.size(), added_.size(), edited_};
}

void Editor::roll_back() {
  builder_.roll_back();
  changes_.resize(savepoint_.changes);
  notes_.resize(savepoint_.notes);
  forgotten_shapes_.resize(savepoint_.forgotten_shapes);
  exposed_.resize(savepoint_.exposed);
  added_.resize(savepoint_.added);
  edited_ = savepoint_.edited;
}

void Editor::settle_constant_inputs() {
  std::vector<ValueInfo> inputs = *model().graph(main_graph).inputs;
  std::erase_if(inputs, [&](const ValueInfo& input) {
    return !model().contains(input.value) || model().value(input.value).producer;
  });
  for (const ValueId value : model().initializers(main_graph)) {
    if (!model().value(value).is_input) inputs.push_back({value, known_type(model(), value)});
  }
  builder_.set_graph_inputs(main_graph, std::move(inputs));
}

void Editor::note_initializer_change(ValueId value) {
  constant_inputs_changed_ |= model().ir_version() < 4 && model().value(value).graph == main_graph;
}

ValueId Editor::add_value(GraphId graph, std::string name, Shared<Type> type) {
  exposed_.push_back(
      edit().add_value({.name = std::move(name), .graph = graph, .type = std::move(type)}));
  return exposed_.back();
}

NodeId Editor::add_node(Node node, NodeId before, std::string reason) {
  for (const ValueId input : node.inputs) note_read(input, node.graph);
  for (const ValueId output : node.outputs) vacate(output);
  const NodeId id = added_.emplace_back(edit().add_node(std::move(node), before));
  if (!reason.empty()) record(Action::added, id, std::move(reason));
  return id;
}

void Editor::vacate(ValueId value) {
  if (!value || !model().value(value).is_initializer()) return;
  set_initializer(value, nullptr, nullptr);
  // A node's output, unlike an initializer, may not shadow an outer name.
  exposed_.push_back(value);
}

ValueId Editor::add_constant(GraphId graph, std::string name, TensorPtr tensor) {
  const ValueId value = add_value(graph, std::move(name));
  store_constant(value, std::move(tensor));
  return value;
}

void Editor::store_constant(ValueId value, TensorPtr tensor) {
  const GraphId graph = model().value(value).graph;
  if (can_hold_initializers(model(), graph)) {
    edit().edit(value).producer = {};
    set_initializer(value, std::move(tensor), nullptr);
    return;
  }
  add_node({.op_type = "Constant",
            .outputs = {value},
            .attributes = {tensor_attribute("value", std::move(tensor))},
            .graph = graph},
           builder_.first_node(graph));
  exposed_.push_back(value);
}

void Editor::set_initializer(ValueId value, TensorPtr dense, SparseTensorPtr sparse) {
  edit().set_initializer(value, std::move(dense), std::move(sparse));
  note_initializer_change(value);
}

GraphId Editor::add_graph(GraphId parent, std::optional<std::string> name) {
  const GraphId graph = edit().add_graph(Graph::Kind::nested, parent);
  edit().edit(graph).name = std::move(name);
  return graph;
}

void Editor::note_read(ValueId value, GraphId from) {
  if (value && model().value(value).graph != from) exposed_.push_back(value);
}

void Editor::set_input(NodeId node, size_t index, ValueId value) {
  note_read(value, model().node(node).graph);
  edit().set_input(node, index, value);
}

void Editor::set_inputs(NodeId node, const std::vector<ValueId>& values) {
  for (const ValueId value : values) note_read(value, model().node(node).graph);
  edit().set_inputs(node, values);
}

void Editor::replace_uses(ValueId from, ValueId to) {
  if (from == to) return;
  const Shared<Type> declared = model().value(from).type;
  if (!model().value(to).type && declared && declared->kind == Type::Kind::tensor)
    set_type(to, Type{declared->kind, declared->element});
  while (!model().value(from).uses.empty()) {
    const Use use = model().value(from).uses.back();
    set_input(use.node, use.input, to);
  }
  add_successors(from, Successors{.values = {to}});
}

void Editor::produce_instead(ValueId from, ValueId to) {
  const NodeId producer = model().value(from).producer;
  const std::vector<ValueId>& outputs = model().node(producer).outputs;
  vacate(to);
  edit().set_output(producer, std::ranges::find(outputs, from) - outputs.begin(), to);
  replace_uses(from, to);
  edit().remove(from);
  exposed_.push_back(to);
}

void Editor::set_tensor(ValueId weight, TensorPtr tensor) {
  if (const NodeId producer = model().value(weight).producer) {
    edit().change(producer,
                  [&](Node& node) { node.attributes = {tensor_attribute("value", tensor)}; });
  } else {
    edit().set_initializer(weight, std::move(tensor));
  }
}

ValueId Editor::hoist(ValueId weight, GraphId graph, std::string reason) {
  const ValueId moved =
      add_constant(graph, model().value(weight).name, stored_tensor(model(), weight));
  record(Action::moved, weight, std::move(reason));
  replace_uses(weight, moved);
  remove_weight(weight);
  return moved;
}

void Editor::set_attribute(NodeId node, Attribute attribute) {
  edit().change(node, [&](Node& record) {
    const auto old = std::ranges::find(record.attributes, attribute.name, &Attribute::name);
    (old == record.attributes.end() ? record.attributes.emplace_back() : *old) = attribute;
  });
}

void Editor::remove_attribute(NodeId node, std::string_view name) {
  edit().change(node, [&](Node& record) {
    std::erase_if(record.attributes, [&](const Attribute& each) { return each.name == name; });
  });
}

void Editor::rename(NodeId node, std::string name) {
  edit().change(node, [&](Node& record) {
    record.name = name;
    record.stated &= Node::states_domain;
  });
  added_.push_back(node);
}

void Editor::rename(ValueId value, std::string name) {
  edit().edit(value).name = std::move(name);
  exposed_.push_back(value);
}

void Editor::remove_node(NodeId node, std::string reason) {
  if (!reason.empty()) record(Action::removed, node, std::move(reason));
  edit().remove(node);
}

void Editor::remove_weight(ValueId weight, std::string reason) {
  if (!reason.empty()) record(Action::removed, weight, std::move(reason));
  if (const NodeId producer = model().value(weight).producer) {
    edit().remove(producer);
  } else {
    note_initializer_change(weight);
    edit().remove(weight);
  }
}

void Editor::add_successors(NodeId node, const Shared<Successors>& successors) {
  edit().set_successors(node, joined(model().successors(node), successors));
}

void Editor::add_successors(ValueId value, const Shared<Successors>& successors) {
  edit().set_successors(value, joined(model().successors(value), successors));
}

void Editor::move_constant_to_front(ValueId weight) {
  if (!weight || !model().value(weight).producer) return;
  const Value& value = model().value(weight);
  edit().move_node(value.producer, builder_.first_node(value.graph));
  exposed_.push_back(weight);
}

void Editor::remove_functions(const std::unordered_set<GraphId>& bodies,
                              const std::string& reason) {
  std::vector<Function> remaining;
  for (const Function& function : model().functions()) {
    if (!bodies.contains(function.body)) {
      remaining.push_back(function);
      continue;
    }
    record({.action = Action::removed,
            .subject = Change::Subject::function,
            .graph = function.body,
            .name = function.name.value_or(""),
            .reason = reason});
    for (const Attribute& attribute : function.attribute_defaults) {
      for (const GraphId graph : attribute.graphs) edit().remove(graph);
    }
    edit().remove(function.body);
  }
  set_functions(std::move(remaining));
}

void Editor::set_header(Header header) {
  edit().set_header(std::move(header));
}

void Editor::set_functions(std::vector<Function> functions) {
  edit().set_functions(std::move(functions));
}

void Editor::set_extras(NodeId node, Extras extras) {
  edit().edit(node).extras = std::move(extras);
}

void Editor::set_extras(GraphId graph, Extras extras) {
  edit().edit(graph).extras = std::move(extras);
}

void Editor::set_inputs(GraphId graph, std::vector<ValueInfo> inputs) {
  const Shared<std::vector<ValueInfo>> before = model().graph(graph).inputs;
  edit().set_graph_inputs(graph, std::move(inputs));
  for (const ValueInfo& old : *before) {
    const Value& value = model().value(old.value);
    if (!value.is_input && !value.is_initializer() && !value.producer) edit().remove(old.value);
  }
}

void Editor::set_outputs(GraphId graph, std::vector<ValueInfo> outputs) {
  edit().set_graph_outputs(graph, std::move(outputs));
}

void Editor::set_value_infos(GraphId graph, std::vector<ValueInfo> infos) {
  edit().edit(graph).value_infos = std::move(infos);
}

void Editor::set_type(ValueId value, Shared<Type> type) {
  edit().edit(value).type = std::move(type);
}

void Editor::forget_shape(ValueId value) {
  const Shared<Type> declared = model().value(value).type;
  set_type(value, Type{declared->kind, declared->element});
  forgotten_shapes_.push_back(value);
}

void Editor::note(std::string sentence) {
  if (std::ranges::count(notes_, sentence) == 0) notes_.push_back(std::move(sentence));
}

void Editor::record(Change change) {
  changes_.push_back(std::move(change));
}

void Editor::record(Action action, NodeId node, std::string reason) {
  const Node& subject = model().node(node);
  const ValueId output = subject.output(0);
  if (is_weight(model(), output) && model().value(output).producer == node) {
    record(action, output, std::move(reason));
    return;
  }
  record({.action = action,
          .subject = Change::Subject::node,
          .node = node,
          .graph = subject.graph,
          .name = node_label(model(), node),
          .reason = std::move(reason)});
}

void Editor::record(Action action, ValueId value, std::string reason) {
  const Value& subject = model().value(value);
  const bool weight = is_weight(model(), value);
  record({.action = action,
          .subject = weight ? Change::Subject::weight : Change::Subject::value,
          .node = weight ? subject.producer : NodeId{},
          .value = value,
          .graph = subject.graph,
          .name = subject.name,
          .reason = std::move(reason),
          .bytes = weight_bytes(model(), value)});
}

}  // namespace tare
