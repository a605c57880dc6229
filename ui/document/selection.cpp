#include "ui/document/selection.h"

namespace tare::ui {

bool exists(const Model& model, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return model.contains(*node);
  if (const auto* value = std::get_if<ValueId>(&selection)) return model.contains(*value);
  if (const auto* graph = std::get_if<GraphId>(&selection)) return model.contains(*graph);
  return true;
}

ValueId result_of(const Model& model, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return model.node(*node).output(0);
  const auto* value = std::get_if<ValueId>(&selection);
  return value ? *value : ValueId();
}

}  // namespace tare::ui
