#include "core/report/duplicates_report.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/ir/queries.h"
#include "core/report/json.h"

namespace tare {
namespace {

uint64_t total_waste(std::span<const DuplicatesAcross> groups) {
  uint64_t bytes = 0;
  for (const DuplicatesAcross& group : groups) bytes += group.wasted_bytes();
  return bytes;
}

std::string readers_summary(const Model& model, ValueId copy) {
  const std::vector<NodeId> nodes = readers(model, copy);
  if (nodes.empty()) return "not read";
  const std::string first = "read by " + node_label(model, nodes[0]);
  return nodes.size() == 1 ? first
                           : fmt::format("{} and {} more", first, format_count(nodes.size() - 1));
}

std::string group_text(const std::vector<Snapshot>& models, const DuplicatesAcross& group) {
  constexpr size_t most_copies = 6;
  TextTable table("llll");
  for (const auto& [index, copy] :
       std::span(group.copies).first(std::min(group.copies.size(), most_copies))) {
    const Model& model = *models[index];
    std::vector cells{model.value(copy).name, graph_label(model, model.value(copy).graph),
                      readers_summary(model, copy)};
    if (models.size() > 1) cells.insert(cells.begin(), model.origin().path.filename());
    table.add(std::move(cells));
  }
  if (group.copies.size() > most_copies)
    table.add({"and " + format_count(group.copies.size() - most_copies) + " more"});
  return fmt::format("\n{}  {}, {}, {} wasted\n{}", group.digest.hex().substr(0, 16),
                     describe(*group.tensor), counted(group.copies.size(), "copy", "copies"),
                     format_bytes(group.wasted_bytes()), table.render("    "));
}

}  // namespace

std::string to_text(const commands::DuplicatesResult& report) {
  constexpr size_t most_groups = 25;
  if (report.groups.empty()) return "No weight is stored twice.\n";
  std::string text =
      fmt::format("{} of duplicates, in {}.\n", format_bytes(total_waste(report.groups)),
                  counted(report.groups.size(), "group"));
  const std::span shown =
      std::span(report.groups).first(std::min(report.groups.size(), most_groups));
  for (const DuplicatesAcross& group : shown) text += group_text(report.models, group);
  if (shown.size() < report.groups.size()) {
    text += fmt::format("\n{} waste {} more; --json lists them all.\n",
                        counted(report.groups.size() - shown.size(), "smaller group"),
                        format_bytes(total_waste(report.groups) - total_waste(shown)));
  }
  return text;
}

std::string to_json(const commands::DuplicatesResult& report) {
  Json groups = Json::array();
  for (const DuplicatesAcross& group : report.groups) {
    Json copies = Json::array();
    for (const auto& [index, copy] : group.copies) {
      const Model& model = *report.models[index];
      std::vector<std::string> labels;
      for (const NodeId reader : readers(model, copy)) labels.push_back(node_label(model, reader));
      copies.push_back({{"model", index},
                        {"name", model.value(copy).name},
                        {"graph", graph_label(model, model.value(copy).graph)},
                        {"readers", labels}});
    }
    groups.push_back({{"hash", group.digest.hex()},
                      {"type", type_name(group.tensor->type)},
                      {"shape", group.tensor->dims},
                      {"bytes", group.tensor->bytes()},
                      {"wasted_bytes", group.wasted_bytes()},
                      {"copies", copies}});
  }
  Json models = Json::array();
  for (const Snapshot& model : report.models)
    models.push_back(
        {{"path", model->origin().path.string()}, {"bytes", model->origin().file_bytes()}});
  return json_text(
      {{"wasted_bytes", total_waste(report.groups)}, {"models", models}, {"groups", groups}});
}

}  // namespace tare
