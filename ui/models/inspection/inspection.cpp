#include "ui/models/inspection/inspection.h"

#include "core/ir/queries.h"
#include "core/shapes/types.h"
#include "ui/common/text.h"

namespace tare::ui {

QString Knowledge::type_text(ValueId value) const {
  const std::string inferred = types ? describe(types->of(value)) : "";
  return display(inferred.empty() ? describe(*known_type(*model, value)) : inferred);
}

Property Knowledge::value_link(QString name, ValueId value) const {
  const QString text = display(model->value(value).name);
  return {std::move(name), {text, (text + '\n' + type_text(value)).trimmed()}, value};
}

bool has_editable_shape(const Model& model, ValueId id) {
  const Value& value = model.value(id);
  return value.is_input && value.graph == main_graph && !value.is_initializer() &&
         value.type->shape && !value.type->shape->empty();
}

Inspection inspect(const Knowledge& known, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return inspect_node(known, *node);
  if (const auto* value = std::get_if<ValueId>(&selection)) return inspect_value(known, *value);
  const auto* graph = std::get_if<GraphId>(&selection);
  return graph && *graph != main_graph ? inspect_graph(known, *graph) : inspect_model(known);
}

}  // namespace tare::ui
