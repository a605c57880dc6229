#include "core/report/inspect_report.h"

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/ir/queries.h"
#include "core/report/json.h"

namespace tare {

std::string to_text(const InspectReport& report) {
  const Model& model = report.model;
  TextTable table("ll");
  table.add({"Size", format_bytes(model.origin().file_bytes())});
  table.add({"Nodes", format_count(model.node_count())});
  table.add({"Weights", format_bytes(total_weight_bytes(model))});
  return table.render();
}

std::string to_json(const InspectReport& report) {
  return json_text(
      {{"file_bytes", report.model.origin().file_bytes()}, {"nodes", report.model.node_count()}});
}

}  // namespace tare
