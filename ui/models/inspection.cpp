#include "ui/models/inspection.h"

#include "core/ir/queries.h"
#include "ui/common/text.h"

namespace tare::ui {

QString Knowledge::type_text(ValueId value) const {
  return display(describe(*known_type(*model, value)));
}

Property Knowledge::value_link(QString name, ValueId value) const {
  const QString text = display(model->value(value).name);
  return {std::move(name), {text, (text + '\n' + type_text(value)).trimmed()}, value};
}

Inspection inspect(const Knowledge& known, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return inspect_node(known, *node);
  if (const auto* value = std::get_if<ValueId>(&selection)) return inspect_value(known, *value);
  const auto* graph = std::get_if<GraphId>(&selection);
  return graph && *graph != main_graph ? inspect_graph(known, *graph) : inspect_model(known);
}

}  // namespace tare::ui
