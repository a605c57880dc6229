#include "core/report/combine_report.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/report/json.h"
#include "core/report/optimize_report.h"

namespace tare {
namespace {

std::string verdicts_text(const commands::CombineResult& report) {
  TextTable table("ll");
  for (size_t index = 0; index < report.save.verifications.size(); ++index) {
    table.add({report.combination.sources[index]->origin().path.filename(),
               summarize(report.save.verifications[index])});
  }
  return table.render("");
}

std::string changes_in(const Outcome& outcome) {
  std::vector<std::string> names;
  for (const PassReport& report : outcome.passes) {
    const Pass& pass = *report.pass;
    if (report.changes.empty()) continue;
    names.push_back(pass.fidelity == Fidelity::exact
                        ? std::string(pass.name)
                        : fmt::format("{} ({})", pass.name, fidelity_name(pass.fidelity)));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// The part of `optimize`'s report that speaks of one model alone.
Json result_json(const Outcome& outcome) {
  return {{"name", outcome.plan.target.filename().string()},
          {"before", totals_json(outcome.before)},
          {"after", totals_json(outcome.after)},
          {"passes", passes_json(outcome)}};
}

std::string sharing_text(const commands::CombineResult& report) {
  const Combination& shared = report.combination;
  TextTable table("lrrl");
  table.add({"File", "Before", "After", "Changed by"});
  std::string notes;
  for (const Outcome& outcome : shared.outcomes) {
    const std::string name = outcome.plan.target.filename();
    table.add({name, format_bytes(outcome.before.file_bytes),
               format_bytes(outcome.plan.model_bytes), changes_in(outcome)});
    for (const PassReport& pass : outcome.passes) {
      for (const std::string& note : pass.notes)
        notes += fmt::format("Note on {}: {}\n", printable(name), printable(note));
    }
  }
  for (const PlannedFile& data : shared.outcomes[0].plan.data_files)
    table.add({data.name, "", format_bytes(data.size)});
  table.add({"Together", format_bytes(shared.before.file_bytes),
             format_bytes(shared.after.file_bytes),
             format_change(shared.before.file_bytes, shared.after.file_bytes)});
  for (const std::string& note : report.save.notes) notes += "Note: " + printable(note) + "\n";
  return fmt::format("{}\n{}{} {} in {}\n", table.render(), notes,
                     report.save.saved() ? "Wrote" : "Would write",
                     counted(shared.files.size(), "file"), printable(shared.folder().string()));
}

}  // namespace

std::string to_text(const commands::CombineResult& report) {
  const Combination& combination = report.combination;
  const std::string body =
      combination.kind == Combination::Kind::share
          ? sharing_text(report)
          : to_text(commands::OptimizeResult{
                .outcome = combination.outcomes[0],
                .save = {.status = report.save.status, .notes = report.save.notes}});
  return body + verdicts_text(report);
}

std::string to_json(const commands::CombineResult& report) {
  const Combination& combination = report.combination;
  Json files = Json::array();
  for (const ListedFile& file : combination.files)
    files.push_back({{"name", file.name}, {"bytes", file.bytes}});
  Json sources = Json::array();
  for (size_t index = 0; index < combination.sources.size(); ++index) {
    const Origin& origin = combination.sources[index]->origin();
    const std::vector<Verification>& checks = report.save.verifications;
    sources.push_back(
        {{"path", origin.path.string()},
         {"bytes", origin.file_bytes()},
         {"warnings", origin.warnings},
         {"verification", checks.empty() ? Json() : verification_json(checks[index])}});
  }
  Json models = Json::array();
  for (const Outcome& outcome : combination.outcomes) models.push_back(result_json(outcome));
  return json_text({{"input_bytes", combination.before.file_bytes},
                    {"output_bytes", combination.after.file_bytes},
                    {"dry_run", report.is_dry_run},
                    {"saved", report.save.saved()},
                    {"failure", report.save.failure.empty() ? Json() : Json(report.save.failure)},
                    {"files", files},
                    {"notes", report.save.notes},
                    {"sources", sources},
                    {"models", models}});
}

}  // namespace tare
