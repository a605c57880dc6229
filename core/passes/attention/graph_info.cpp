#include "core/passes/attention/graph_info.h"

#include <algorithm>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {

GraphInfo::GraphInfo(const PassContext& pass_context, Facts& known)
    : context(pass_context),
      model(pass_context.model),
      facts(known),
      math(known.expressions),
      formulas(model, known, pass_context.progress),
      positions_(model.node_limit()) {
  uint32_t position = 0;
  for (const NodeId node : editable_nodes(model)) positions_[node.index] = position++;
}

NodeView GraphInfo::view(NodeId node) const {
  return {model.node(node), opset_version(model, model.node(node).graph).value_or(0), facts};
}

const Exprs& GraphInfo::dims(ValueId value) const {
  if (!facts[value].dims) throw Refusal("the shapes around it cannot be worked out");
  return *facts[value].dims;
}

NodeId GraphInfo::producer(ValueId value, GraphId graph) const {
  const NodeId id = value ? model.value(value).producer : NodeId{};
  if (!id) return {};
  const Node& node = model.node(id);
  const bool fits = node.graph == graph && node.is_standard() && node.output(0) == value &&
                    node.input(0) &&
                    std::ranges::none_of(node.attributes, &Attribute::is_reference);
  return fits ? id : NodeId{};
}

std::optional<double> GraphInfo::scalar(NodeId node, size_t input) {
  const Node& record = model.node(node);
  const std::optional<Exprs>& shape = facts[record.input(input)].dims;
  if (!shape || math.product(*shape) != 1) return std::nullopt;
  const auto is_as_wide = [&](ValueId other) {
    return other != record.input(input) && facts[other].rank().value_or(0) >= shape->size();
  };
  if (std::ranges::none_of(record.inputs, is_as_wide)) return std::nullopt;
  const MaybeFormula formula = formulas.of(record.input(input), record.graph);
  return formula ? formula->number() : std::nullopt;
}

std::optional<GraphInfo::Scaling> GraphInfo::scaling(NodeId node) {
  const Node& record = model.node(node);
  if (!record.is("Mul") && !record.is("Div")) return std::nullopt;
  if (const auto number = scalar(node, 1))
    return Scaling{record.input(0), record.is("Mul") ? *number : 1 / *number};
  const auto number = record.is("Mul") ? scalar(node, 0) : std::nullopt;
  return number ? std::optional(Scaling{record.input(1), *number}) : std::nullopt;
}

bool GraphInfo::is_no_op(NodeId node) const {
  const NodeView each = view(node);
  const Node& record = each.node;
  if (has_trait(record, Trait::cast)) {
    return each.input(0).is_known() && each.input(0).element == facts[record.output(0)].element;
  }
  if (record.is("Dropout")) {
    const bool trains = record.input(2) && each.input(2).items != Exprs{0};
    return !trains && !(record.output(1) && model.value(record.output(1)).is_used());
  }
  return record.is("Identity") || (record.is("Concat") && record.inputs.size() == 1);
}

bool GraphInfo::is_shape_reader(NodeId node, ValueId value) const {
  const ValueId shape = model.node(node).output(0);
  return model.node(node).is("Shape") && producer(shape, model.value(value).graph) &&
         !model.value(shape).pinned && !context.keeps(node);
}

std::vector<NodeId> GraphInfo::shape_readers(ValueId value) const {
  std::vector<NodeId> nodes = readers(model, value);
  std::erase_if(nodes, [&](NodeId node) { return !is_shape_reader(node, value); });
  return nodes;
}

std::vector<Use> GraphInfo::element_uses(ValueId value) const {
  std::vector<Use> uses = model.value(value).uses;
  std::erase_if(uses, [&](const Use& use) { return is_shape_reader(use.node, value); });
  std::ranges::sort(uses, {}, [](const Use& use) { return std::pair(use.node, use.input); });
  return uses;
}

bool GraphInfo::is_removable(ValueId value) const {
  const Value& record = model.value(value);
  return !record.is_output() && !record.pinned && !context.keeps(value);
}

bool GraphInfo::runs_before(NodeId first, NodeId second) const {
  return model.node(first).graph == model.node(second).graph &&
         std::max(first, second).index < positions_.size() &&
         positions_[first.index] < positions_[second.index];
}

}  // namespace tare::attention
