#include "core/transforms/node_inserter.h"

#include <utility>

#include "core/transforms/rewriter.h"

namespace tare {

NodeInserter::NodeInserter(Editor& editor, NodeId before, Style style)
    : editor_(editor),
      before_(before),
      graph_(editor.model().node(before).graph),
      style_(std::move(style)) {}

ValueId NodeInserter::add(std::string op_type, std::vector<ValueId> inputs,
                          std::vector<Attribute> attributes) {
  return insert({.op_type = std::move(op_type),
                 .inputs = std::move(inputs),
                 .attributes = std::move(attributes)})[0];
}

Node NodeInserter::draft(Node node, size_t outputs) {
  if (style_.name_prefix) node.name = *style_.name_prefix + node.op_type;
  node.notes = style_.notes;
  node.graph = graph_;
  while (node.outputs.size() < outputs)
    node.outputs.push_back(editor_.add_value(graph_, style_.value_name(node.op_type)));
  return node;
}

std::vector<ValueId> NodeInserter::insert(Node node, size_t outputs) {
  const NodeId id = editor_.insert_node(draft(std::move(node), outputs), before_);
  if (!style_.reason.empty()) editor_.record(Change::Action::added, id, style_.reason);
  return editor_.model().node(id).outputs;
}

ValueId NodeInserter::constant(TensorPtr tensor) {
  return editor_.add_constant(graph_, "const", std::move(tensor));
}

ValueId NodeInserter::integers(const std::vector<int64_t>& values) {
  ValueId& list = lists_[values];
  if (!list) list = constant(int64_list(values));
  return list;
}

ValueId NodeInserter::cast(ValueId value, ElementType from, ElementType to) {
  if (from == to) return value;
  return add("Cast", {value}, {integer_attribute("to", static_cast<int64_t>(to))});
}

}  // namespace tare
