#include "ui/document/selection.h"

#include "core/ir/replacements.h"

namespace tare::ui {

bool exists(const Model& model, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return model.contains(*node);
  if (const auto* value = std::get_if<ValueId>(&selection)) return model.contains(*value);
  if (const auto* graph = std::get_if<GraphId>(&selection)) return model.contains(*graph);
  return true;
}

Selection successor_of(const Model& model, const Selection& selection) {
  Selection next = selection;
  if (const auto* node = std::get_if<NodeId>(&selection)) next = tare::successor_of(model, *node);
  if (const auto* value = std::get_if<ValueId>(&selection))
    next = tare::successor_of(model, *value);
  return exists(model, next) ? next : Selection();
}

ValueId result_of(const Model& model, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return model.node(*node).output(0);
  const auto* value = std::get_if<ValueId>(&selection);
  return value ? *value : ValueId();
}

}  // namespace tare::ui
