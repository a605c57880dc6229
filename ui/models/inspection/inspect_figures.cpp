// The inspector's rows on what was measured for a node.

#include <QCoreApplication>
#include <numeric>

#include "ui/models/inspection/inspection.h"

namespace tare::ui {

PropertySection measured_section(const Document& document) {
  const auto text = [](const char* english) {
    return QCoreApplication::translate("Inspection", english);
  };
  const auto* node = std::get_if<NodeId>(&document.selection());
  if (!node) return {};
  std::vector<Property> rows;
  if (const NodeFigures& times = document.times()) {
    const double seconds = figure_of(times, *node);
    const Cell fused{text("none of its own"), text("The runtime fused, folded or never ran it"),
                     &Theme::muted};
    const Cell timed{seconds_text(seconds, std::accumulate(times->begin(), times->end(), 0.0))};
    rows.push_back({text("Time"), seconds > 0 ? timed : fused});
  }
  if (const NodeFigures& errors = document.errors()) {
    rows.push_back({text("Own error"),
                    {error_text(figure_of(errors, *node)),
                     text("Noise power over signal power, when the node gets exact inputs")}});
  }
  return listed_section(text("Measured"), std::move(rows));
}

}  // namespace tare::ui
