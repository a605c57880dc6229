#include "core/report/diff_report.h"

#include <map>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/report/json.h"

namespace tare {
namespace {

std::string byte_change(int64_t bytes) {
  return bytes == 0 ? "" : (bytes < 0 ? "-" : "+") + format_bytes(std::abs(bytes));
}

std::string differences_text(const std::vector<Difference>& differences) {
  constexpr size_t most_rows = 8;
  std::map<std::pair<Difference::Subject, Difference::Kind>, std::vector<const Difference*>> groups;
  for (const Difference& each : differences) groups[{each.subject, each.kind}].push_back(&each);
  std::string text;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group, std::greater(),
                             [](const Difference* each) { return std::abs(each->bytes); });
    TextTable table("llr");
    for (const Difference* each : std::span(group).first(std::min(group.size(), most_rows)))
      table.add({each->name, each->detail, byte_change(each->bytes)});
    if (group.size() > most_rows)
      table.add({"and " + format_count(group.size() - most_rows) + " more"});
    text += fmt::format("\n{} {}\n{}", counted(group.size(), difference_subject_name(key.first)),
                        difference_kind_name(key.second), table.render());
  }
  return text;
}

std::string layers_text(const std::vector<LayerDifference>& layers) {
  constexpr size_t most_layers = 10;
  if (layers.empty()) return "";
  TextTable table("rrl");
  table.add({"Weights", "Nodes", "Layer"});
  for (const LayerDifference& layer :
       std::span(layers).first(std::min(layers.size(), most_layers))) {
    table.add({byte_change(static_cast<int64_t>(layer.right_bytes - layer.left_bytes)),
               fmt::format("{:+}", static_cast<int64_t>(layer.right_nodes - layer.left_nodes)),
               layer.path.empty() ? "(whole model)" : layer.path});
  }
  return "\nLargest changes by layer\n" + table.render();
}

}  // namespace

std::string to_text(const commands::DiffResult& report) {
  const uint64_t before = report.file_bytes[0];
  const uint64_t after = report.file_bytes[1];
  const std::string sizes = fmt::format("{} → {} ({})", format_bytes(before), format_bytes(after),
                                        format_change(before, after));
  if (report.diff.differences.empty())
    return "The models have the same graph and weights. " + sizes + "\n";
  return fmt::format("The models differ. {}, {} → {} nodes\n{}{}", sizes,
                     format_count(report.left->node_count()),
                     format_count(report.right->node_count()),
                     differences_text(report.diff.differences), layers_text(report.diff.layers));
}

std::string to_json(const commands::DiffResult& report) {
  Json differences = Json::array();
  for (const Difference& each : report.diff.differences) {
    differences.push_back({{"kind", difference_kind_name(each.kind)},
                           {"subject", difference_subject_name(each.subject)},
                           {"name", each.name},
                           {"detail", each.detail},
                           {"bytes", each.bytes}});
  }
  Json layers = Json::array();
  for (const LayerDifference& layer : report.diff.layers) {
    layers.push_back({{"path", layer.path},
                      {"a_weight_bytes", layer.left_bytes},
                      {"b_weight_bytes", layer.right_bytes},
                      {"a_nodes", layer.left_nodes},
                      {"b_nodes", layer.right_nodes}});
  }
  return json_text({{"same", report.diff.differences.empty()},
                    {"a_bytes", report.file_bytes[0]},
                    {"b_bytes", report.file_bytes[1]},
                    {"differences", differences},
                    {"layers", layers}});
}

}  // namespace tare
