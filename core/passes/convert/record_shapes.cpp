// Before: x is float32 [batch, 8];  h = Relu(x)
// After:  the same, and a value_info says that h is float32 [?, 8]
//
// Runtimes believe these notes, and share memory between values whose sizes have one name. So only
// proved numbers are written, and no names.

#include <map>
#include <unordered_map>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/rewrite/pass.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

/// Adds what is proved to what is declared. False if that is nothing.
bool sharpen(Editor& editor, ValueInfo& info, const Fact& fact) {
  if (fact.element == ElementType::undefined) return false;
  Type type = info.type ? *info.type : Type();
  if (type.kind == Type::Kind::unknown) type.kind = Type::Kind::tensor;
  if (type.kind != Type::Kind::tensor) return false;
  type.element = fact.element;
  if (fact.dims && (!type.shape || type.shape->size() != fact.dims->size()))
    type.shape = Shape(fact.dims->size());
  for (size_t axis = 0; fact.dims && axis < fact.dims->size(); ++axis) {
    if (const auto size = numbers_of({(*fact.dims)[axis]})) type.shape->at(axis) = {size->front()};
  }
  if (info.type && type.element == info.type->element && type.shape == info.type->shape)
    return false;
  type.encoded.reset();
  info.type = std::move(type);
  editor.set_type(info.value, info.type);
  return true;
}

void record_shapes_in(const PassContext& context, GraphId graph, std::span<const ValueId> values) {
  const Facts& facts = context.facts();
  std::vector<ValueInfo> infos = *context.model.graph(graph).value_infos;
  std::vector<ValueInfo> outputs = *context.model.graph(graph).outputs;
  std::unordered_map<ValueId, size_t> places;
  for (size_t place = 0; place < infos.size(); ++place) places[infos[place].value] = place;

  size_t count = 0;
  for (const ValueId value : values) {
    if (const auto place = places.find(value); place != places.end()) {
      count += sharpen(context.editor, infos[place->second], facts[value]);
    } else if (ValueInfo info{value}; !context.model.value(value).is_output() &&
                                      sharpen(context.editor, info, facts[value])) {
      infos.push_back(std::move(info));
      ++count;
    }
  }
  // The outputs of a nested graph decide what a runtime infers for its If or Loop.
  for (ValueInfo& output : outputs) {
    if (graph == main_graph && context.model.value(output.value).producer)
      count += sharpen(context.editor, output, facts[output.value]);
  }
  if (count == 0) return;
  context.editor.set_value_infos(graph, std::move(infos));
  context.editor.set_outputs(graph, std::move(outputs));
  context.editor.record({.action = Change::Action::changed,
                         .graph = graph,
                         .name = counted(count, "value"),
                         .reason = "the type and shape are written down"});
}

void run_record_shapes(const PassContext& context) {
  std::map<GraphId, std::vector<ValueId>> values;
  for (const NodeId node : editable_nodes(context.model)) {
    for (const ValueId output : context.model.node(node).outputs) {
      if (output && !context.keeps(output))
        values[context.model.value(output).graph].push_back(output);
    }
  }
  for (const auto& [graph, computed] : values) {
    GraphId outermost = graph;
    while (const GraphId parent = context.model.graph(outermost).parent) outermost = parent;
    // Otherwise it is in a function, and each call may have other shapes.
    if (outermost == main_graph) record_shapes_in(context, graph, computed);
  }
}

}  // namespace

extern const Pass record_shapes_pass{
    .name = "record-shapes",
    .summary = "Write down the type and shape of each inner value, for viewers and converters",
    .run = run_record_shapes,
    .may_grow = true,
    .keeps_structure = true,
    .stage = Stage::notes,
};

}  // namespace tare
