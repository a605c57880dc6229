#include "core/report/check_report.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/report/json.h"

namespace tare {
namespace {

std::string finding_text(const Model& model, const TargetFinding& finding) {
  constexpr size_t most_names = 3;
  const size_t count = finding.nodes.size();
  std::string text = fmt::format("  {}\n", printable(finding.reason));
  if (count > 0) {
    std::vector<std::string> names;
    for (const NodeId node : std::span(finding.nodes).first(std::min(count, most_names)))
      names.push_back(printable(node_label(model, node)));
    text += fmt::format("    {}: {}{}\n", counted(count, "node"), fmt::join(names, ", "),
                        count > most_names ? ", ..." : "");
  }
  if (finding.cure) text += fmt::format("    Cure: {}\n", printable(cure_text(finding)));
  return text;
}

Json finding_json(const Model& model, const TargetFinding& finding) {
  Json nodes = Json::array();
  for (const NodeId node : finding.nodes) nodes.push_back(node_label(model, node));
  const std::optional<Cure>& cure = finding.cure;
  return {{"effect", effect_name(finding.effect)},
          {"kind", misfit_kind_name(finding.kind)},
          {"op", finding.op.empty() ? Json() : Json(finding.op)},
          {"reason", finding.reason},
          {"nodes", nodes},
          {"cure", cure ? Json(cure->options) : Json()},
          {"cure_is_lossy", cure && cure->is_lossy},
          {"nodes_after_cure", cure ? cure->nodes_left : finding.nodes.size()}};
}

}  // namespace

std::string summarize(const commands::CheckResult& result) {
  const TargetTable& table = result.target->table();
  const std::string name = table.title + " " + table.version;
  if (result.worst() == Effect::fails) return name + " will not run this model.";
  if (result.worst() == Effect::unknown)
    return fmt::format("The table of {} cannot tell whether it takes all of this model.", name);
  if (result.worst() != Effect::cpu)
    return fmt::format("The table of {} has nothing against this model.", name);
  std::set<NodeId> nodes;
  for (const TargetFinding& finding : result.findings) {
    if (finding.effect == Effect::cpu) nodes.insert(finding.nodes.begin(), finding.nodes.end());
  }
  return fmt::format("{} will hand {} of {} back to the CPU.", name, format_count(nodes.size()),
                     counted(result.model->node_count(), "node"));
}

std::string_view effect_heading(Effect effect) {
  constexpr std::array<std::string_view, 5> headings{"", "Note", "Cannot tell", "Goes to the CPU",
                                                     "Will not run"};
  return headings[static_cast<size_t>(effect)];
}

std::string cure_text(const TargetFinding& finding) {
  if (!finding.cure) return "";
  const Cure& cure = *finding.cure;
  if (cure.is_lossy) return cure.options + " (lossy)";
  if (cure.nodes_left == 0) return cure.options;
  return fmt::format("{} (leaves {})", cure.options, counted(cure.nodes_left, "node"));
}

std::string to_text(const commands::CheckResult& result) {
  std::string text = printable(summarize(result)) + "\n";
  Effect section = Effect::none;
  for (const TargetFinding& finding : result.findings) {
    if (std::exchange(section, finding.effect) != finding.effect)
      text += fmt::format("\n{}\n", effect_heading(section));
    text += finding_text(*result.model, finding);
  }
  const std::string& untold = result.target->table().untold;
  return untold.empty() ? text : fmt::format("{}\nNot checked: {}\n", text, printable(untold));
}

std::string to_json(const commands::CheckResult& result) {
  const TargetTable& table = result.target->table();
  Json findings = Json::array();
  for (const TargetFinding& finding : result.findings)
    findings.push_back(finding_json(*result.model, finding));
  return json_text(
      {{"target", result.target->name},
       {"title", table.title},
       {"version", table.version},
       {"source", table.source},
       {"untold", table.untold},
       {"verdict", result.worst() <= Effect::note ? "runs" : effect_name(result.worst())},
       {"findings", findings}});
}

}  // namespace tare
