#include "core/rewrite/edit_log.h"

#include "core/io/write/model_encoder.h"

namespace tare {

EditLog::EditLog(const Model& model)
    : model_(model), first_new_node_(model.node_limit()), first_new_value_(model.value_limit()) {}

std::vector<NodeId> EditLog::new_nodes() const {
  std::vector<NodeId> nodes;
  for (NodeId node{first_new_node_}; node.index < model_.node_limit(); ++node.index) {
    if (model_.contains(node)) nodes.push_back(node);
  }
  return nodes;
}

void EditLog::note_read(ValueId value, NodeId reader) {
  const GraphId graph = model_.node(reader).graph;
  if (value && model_.value(value).graph != graph) captures.emplace_back(value, graph);
}

void EditLog::entered(NodeId node) {
  growth += static_cast<int64_t>(encoded_size(model_, node));
  for (const ValueId input : model_.node(node).inputs) note_read(input, node);
}

void EditLog::leaving(NodeId node) {
  growth -= static_cast<int64_t>(encoded_size(model_, node));
  if (!is_new(node)) touched_nodes.push_back(node);
  for (const ValueId input : model_.node(node).inputs) {
    note_read(input, node);
    if (input) released.push_back(input);
  }
}

void EditLog::entered(ValueId weight) {
  growth += static_cast<int64_t>(encoded_size(model_, weight));
  stored_weights.push_back(weight);
}

void EditLog::leaving(ValueId weight) {
  growth -= static_cast<int64_t>(encoded_size(model_, weight));
  if (!is_new(weight)) touched_weights.push_back(weight);
}

void EditLog::rewired(NodeId node, ValueId from, ValueId to) {
  growth += static_cast<int64_t>(encoded_reference_size(model_, to)) -
            static_cast<int64_t>(encoded_reference_size(model_, from));
  rewired_nodes.push_back(node);
  note_read(from, node);
  note_read(to, node);
  if (from) released.push_back(from);
}

}  // namespace tare
