#include "ui/models/inspection/properties.h"

#include <QCoreApplication>

#include "core/ir/queries.h"
#include "ui/common/text.h"

namespace tare::ui {

PropertySection listed_section(QString title, std::vector<Property> rows) {
  const size_t count = rows.size();
  return {std::move(title), count, [rows = std::move(rows)](size_t row) { return rows[row]; },
          false};
}

Cell text_cell(std::string_view text) {
  constexpr size_t longest_cell = 400;
  constexpr size_t longest_tooltip = 4000;
  const size_t end = std::min(text.find('\n'), longest_cell);
  const bool is_cut = end < text.size();
  return {.text = display(text.substr(0, end)) + (is_cut ? "…" : ""),
          .tooltip = display_lines(text.substr(0, longest_tooltip)),
          .uncut = is_cut ? QByteArrayView(text).toByteArray() : QByteArray()};
}

Property node_link(QString name, const Model& model, NodeId node) {
  return {std::move(name), {display(node_label(model, node))}, node};
}

Property graph_link(QString name, const Model& model, GraphId graph) {
  return {std::move(name), {display(graph_label(model, graph))}, graph};
}

PropertySection extras_section(const Extras& extras, const EditRequest& edit) {
  const auto entries = std::make_shared<std::vector<Entry>>(extras.metadata);
  if (extras.doc && !extras.doc->empty()) {
    const QString title = QCoreApplication::translate("Properties", "Description");
    entries->insert(entries->begin(), {title.toStdString(), *extras.doc});
  }
  return {QCoreApplication::translate("Properties", "Metadata"), entries->size(),
          [entries, edit](size_t row) {
            const Entry& entry = (*entries)[row];
            return Property{display(entry.key), text_cell(entry.value), {}, edit};
          }};
}

}  // namespace tare::ui
