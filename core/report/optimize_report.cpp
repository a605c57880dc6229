#include "core/report/optimize_report.h"

#include <map>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/ir/queries.h"
#include "core/pipeline/verify.h"
#include "core/report/json.h"
#include "core/report/precision_report.h"
#include "core/report/verify_report.h"
#include "core/tensor/loss.h"

namespace tare {
namespace {

std::string signed_bytes(int64_t saved) {
  if (saved == 0) return "-";
  return saved > 0 ? format_bytes(saved) : "adds " + format_bytes(-saved);
}

std::optional<LossFigures> known_loss(const Change& change) {
  return change.loss ? change.loss->known() : std::nullopt;
}

/// Without the weights that, as saving found out, stay as they were.
std::vector<Change> real_changes(const PassReport& report) {
  std::vector<Change> changes = report.changes;
  std::erase_if(changes, [](const Change& change) {
    const auto loss = known_loss(change);
    return loss && loss->changed == 0 && change.saved_bytes == 0;
  });
  return changes;
}

std::string losses_table(const PassReport& report) {
  constexpr size_t most_rows = 10;
  std::vector<std::pair<const Change*, LossFigures>> rows;
  for (const Change& change : report.changes) {
    const auto loss = known_loss(change);
    if (loss && loss->changed > 0) rows.emplace_back(&change, *loss);
  }
  if (rows.empty()) return "";
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return row.second.relative_error; });
  TextTable table("lrrrrr");
  table.add({"Tensor", "Error", "Values changed", "Least", "Most", "Saves"});
  for (const auto& [change, loss] : std::span(rows).first(std::min(most_rows, rows.size()))) {
    table.add({change->name, fmt::format("{:.3g}%", 100 * loss.relative_error),
               format_count(loss.changed), fmt::format("{:.4g}", loss.least),
               fmt::format("{:.4g}", loss.most), signed_bytes(change->saved_bytes)});
  }
  const std::string rest = rows.size() > most_rows
                               ? fmt::format("  And {} with less error; --json lists all.\n",
                                             counted(rows.size() - most_rows, "tensor"))
                               : "";
  return fmt::format("What {} loses\n{}{}\n", report.pass->name, table.render(), rest);
}

Json loss_json(const Change& change) {
  const auto loss = known_loss(change);
  if (!loss) return nullptr;
  return {{"values", loss->count},
          {"changed", loss->changed},
          {"least", loss->least},
          {"most", loss->most},
          {"relative_error", loss->relative_error},
          {"largest_error", loss->largest_error}};
}

std::string passes_table(const Outcome& outcome) {
  TextTable table("lrl");
  table.add({"Pass", "Saves", "Changes"});
  std::vector<std::string_view> idle;
  for (const PassReport& report : outcome.passes) {
    std::string changes = summarize(real_changes(report));
    if (changes.empty()) {
      idle.push_back(report.pass->name);
      continue;
    }

    if (report.pass->file_size_only) changes += " (file size only)";
    if (report.pass->fidelity != Fidelity::exact) {
      changes += fmt::format(" ({})", fidelity_name(report.pass->fidelity));
    }
    table.add({std::string(report.pass->name), signed_bytes(report.saved_bytes), changes});
  }
  if (idle.size() == outcome.passes.size()) return "  No pass found anything to change.\n";
  return table.render() +
         (idle.empty() ? "" : fmt::format("  No change from {}.\n", fmt::join(idle, ", ")));
}

std::string skips_table(const Outcome& outcome) {
  TextTable table("lrl");
  for (const PassReport& report : outcome.passes) {
    std::map<std::string_view, uint64_t> by_reason;
    for (const Change& skip : report.skips) ++by_reason[skip.reason];
    for (const auto& [reason, count] : by_reason) {
      table.add({std::string(report.pass->name), format_count(count), std::string(reason)});
    }
  }
  return table.render();
}

std::string totals_table(const Totals& before, const Totals& after) {
  TextTable table("lrrr");
  table.add({"", "Before", "After", "Change"});
  const auto add = [&](const char* label, uint64_t from, uint64_t to,
                       std::string (*format)(uint64_t)) {
    table.add({label, format(from), format(to), format_change(from, to)});
  };
  add("File size", before.file_bytes, after.file_bytes, format_bytes);
  add("Weight memory", before.weight_bytes, after.weight_bytes, format_bytes);
  if (after.rebuilt_bytes > before.rebuilt_bytes) {
    add("  with what a runtime may rebuild", before.weight_bytes + before.rebuilt_bytes,
        after.weight_bytes + after.rebuilt_bytes, format_bytes);
  }
  add("Weights", before.weights, after.weights, format_count);
  add("Nodes", before.nodes, after.nodes, format_count);
  return table.render();
}

Json changes_json(const Model& model, const std::vector<Change>& changes) {
  Json list = Json::array();
  std::map<GraphId, std::string> labels;
  for (const Change& change : changes) {
    const auto [label, is_new] = labels.try_emplace(change.graph);
    if (is_new && change.graph) label->second = graph_label(model, change.graph);
    list.push_back({{"action", action_name(change.action)},
                    {"subject", subject_name(change.subject)},
                    {"name", change.name},
                    {"graph", label->second},
                    {"reason", change.reason},
                    {"bytes", change.bytes},
                    {"saved_bytes", change.saved_bytes},
                    {"loss", loss_json(change)}});
  }
  return list;
}

}  // namespace

Json totals_json(const Totals& totals) {
  return {{"file_bytes", totals.file_bytes},
          {"weight_bytes", totals.weight_bytes},
          {"rebuilt_bytes", totals.rebuilt_bytes},
          {"weights", totals.weights},
          {"nodes", totals.nodes}};
}

Json passes_json(const Outcome& outcome) {
  Json passes = Json::array();
  for (const PassReport& each : outcome.passes) {
    passes.push_back({{"name", each.pass->name},
                      {"fidelity", fidelity_name(each.pass->fidelity)},
                      {"file_size_only", each.pass->file_size_only},
                      {"saved_bytes", each.saved_bytes},
                      {"notes", each.notes},
                      {"changed", changes_json(*outcome.model, real_changes(each))},
                      {"skipped", changes_json(*outcome.model, each.skips)}});
  }
  return passes;
}

std::string to_text(const commands::OptimizeResult& report) {
  const Outcome& outcome = report.outcome;
  std::string text;
  if (!outcome.passes.empty()) text += passes_table(outcome) + "\n";
  // Shares of the outputs' error say more than the weights' own errors do.
  const bool has_shares = outcome.precision && outcome.precision->predicted_error;
  for (const PassReport& pass : outcome.passes) {
    if (!has_shares || !pass.pass->takes_precision_plan) text += losses_table(pass);
  }
  if (outcome.precision) text += to_text(*outcome.precision);
  if (const std::string skips = skips_table(outcome); !skips.empty())
    text += "Left alone\n" + skips + "\n";
  text += totals_table(outcome.before, outcome.after) + "\n";

  if (report.save.verification()) text += to_text(*report.save.verification());
  for (const PassReport& pass : outcome.passes) {
    for (const std::string& note : pass.notes) text += "Note: " + printable(note) + "\n";
  }
  for (const std::string& note : report.save.notes) text += "Note: " + printable(note) + "\n";
  if (fidelity_of(outcome) == Fidelity::lossy) text += printable(needs_text(*outcome.model)) + "\n";
  text +=
      fmt::format("{} {} ({})",
                  report.save.saved()           ? "Wrote"
                  : report.save.failure.empty() ? "Would write"
                                                : "Did not write",
                  printable(outcome.plan.target.string()), format_bytes(outcome.plan.model_bytes));
  const std::vector<PlannedFile>& data = outcome.plan.data_files;
  if (data.size() > 1) {
    text += fmt::format(" and {} data files, {} to", data.size(), printable(data.front().name));
  }
  if (!data.empty()) {
    text += fmt::format("{} {} ({})", data.size() > 1 ? "" : " and", printable(data.back().name),
                        format_bytes(outcome.plan.total_bytes() - outcome.plan.model_bytes));
  }
  return text + "\n";
}

std::string to_json(const commands::OptimizeResult& report) {
  const Outcome& outcome = report.outcome;
  Json files = Json::array();
  files.push_back(
      {{"name", outcome.plan.target.filename().string()}, {"bytes", outcome.plan.model_bytes}});
  for (const PlannedFile& file : outcome.plan.data_files) {
    files.push_back({{"name", file.name}, {"bytes", file.size}});
  }
  return json_text(
      {{"input_bytes", outcome.before.file_bytes},
       {"output_bytes", outcome.after.file_bytes},
       {"dry_run", report.is_dry_run},
       {"saved", report.save.saved()},
       {"failure", report.save.failure.empty() ? Json() : Json(report.save.failure)},
       {"files", files},
       {"before", totals_json(outcome.before)},
       {"after", totals_json(outcome.after)},
       {"warnings", outcome.model->origin().warnings},
       {"notes", report.save.notes},
       {"verification",
        report.save.verification() ? verification_json(*report.save.verification()) : Json()},
       {"precision", outcome.precision ? precision_json(*outcome.precision) : Json()},
       {"needs", needs_json(*outcome.model)},
       {"passes", passes_json(outcome)}});
}

}  // namespace tare
