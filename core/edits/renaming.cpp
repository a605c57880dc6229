#include "core/base/error.h"
#include "core/edits/consistency.h"
#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/search_operators.h"

namespace tare {

Edit rename_node(const Snapshot& model, NodeId node, const std::string& name) {
  require_editable(*model, node);
  if (name == model->node(node).name) return {model};
  for (const NodeId other : model->nodes(model->node(node).graph)) {
    if (!name.empty() && model->node(other).name == name)
      fail("Another node of this graph is named \"{}\".", name);
  }
  Editor editor(model);
  editor.record(Change::Action::changed, node, "renamed to " + name);
  editor.rename(node, name);
  return std::move(editor).finish();
}

Edit rename_value(const Snapshot& model, ValueId value, const std::string& name) {
  require_editable(*model, value);
  const Value& record = model->value(value);
  if (name == record.name) return {model};
  if (name.empty()) fail("A value needs a name.");
  const NodeId owner = model->graph(record.graph).owner;
  if (is_search_subgraph(*model, record.graph) && (record.is_input || record.is_output())) {
    fail("{} finds the inputs and outputs of its subgraphs by name.", model->node(owner).op_type);
  }
  for (ValueId other{0}; other.index < model->value_limit(); ++other.index) {
    if (!model->contains(other) || model->value(other).name != name) continue;
    const GraphId graph = model->value(other).graph;
    if (encloses(*model, graph, record.graph) || encloses(*model, record.graph, graph)) {
      fail("The name \"{}\" is already used in {}.", name,
           graph == main_graph ? "the main graph" : graph_label(*model, graph));
    }
  }
  Editor editor(model);
  editor.record(Change::Action::changed, value, "renamed to " + name);
  editor.rename(value, name);
  return std::move(editor).finish();
}

}  // namespace tare
