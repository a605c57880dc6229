#include "core/edits/model_copier.h"

namespace tare {

ModelCopier::ModelCopier(const Model& source, ModelBuilder& builder)
    : source_(source),
      builder_(builder),
      functions_(source),
      values_(source.value_limit()),
      graphs_(source.graph_limit()) {}

ValueId ModelCopier::define(ValueId value, GraphId graph) {
  if (!value || copy_of(value)) return copy_of(value);
  const Value& old = source_.value(value);
  return values_[value.index] = builder_.add_value({.name = old.name,
                                                    .graph = graph,
                                                    .initializer = old.initializer,
                                                    .sparse_initializer = old.sparse_initializer,
                                                    .type = old.type,
                                                    .pinned = old.pinned});
}

void ModelCopier::copy_subgraphs(std::vector<Attribute>& attributes) {
  for (Attribute& attribute : attributes) {
    for (GraphId& graph : attribute.graphs) graph = copy_graph(graph);
  }
}

void ModelCopier::copy_contents(GraphId from, GraphId to) {
  graphs_[from.index] = to;
  for (const ValueId weight : source_.initializers(from)) define(weight, to);
  for (const NodeId id : source_.nodes(from)) {
    Node node = source_.node(id);
    node.graph = to;
    if (const auto renamed = renamed_.find(functions_.callee(node)); renamed != renamed_.end())
      node.op_type = renamed->second;
    for (ValueId& input : node.inputs) input = copy_of(input);
    copy_subgraphs(node.attributes);
    for (ValueId& output : node.outputs) output = define(output, to);
    builder_.add_node(std::move(node));
  }

  std::vector<ValueInfo> infos;
  for (ValueInfo info : *source_.graph(from).value_infos) {
    // An undefined name might mean something in the new model, and a substitute has its own type.
    if (!source_.contains(info.value) || !copy_of(info.value) ||
        builder_.model().value(copy_of(info.value)).graph !=
            graphs_[source_.value(info.value).graph.index])
      continue;
    info.value = copy_of(info.value);
    infos.push_back(std::move(info));
  }
  builder_.edit(to).value_infos = std::move(infos);
  builder_.edit(to).extras = source_.graph(from).extras;
}

GraphId ModelCopier::copy_graph(GraphId from) {
  const Graph& old = source_.graph(from);
  const GraphId graph =
      builder_.add_graph(old.kind, old.parent ? graphs_[old.parent.index] : GraphId{});
  builder_.edit(graph).name = old.name;
  std::vector<ValueInfo> inputs = *old.inputs;
  for (ValueInfo& input : inputs) input.value = define(input.value, graph);
  builder_.set_graph_inputs(graph, std::move(inputs));
  copy_contents(from, graph);
  std::vector<ValueInfo> outputs = *old.outputs;
  for (ValueInfo& output : outputs) output.value = copy_of(output.value);
  builder_.set_graph_outputs(graph, std::move(outputs));
  return graph;
}

Function ModelCopier::copy_function(const Function& function) {
  Function copy = function;
  if (renamed_.contains(function.body)) copy.name = renamed_.at(function.body);
  copy.body = copy_graph(function.body);
  copy_subgraphs(copy.attribute_defaults);
  return copy;
}

}  // namespace tare
