#include "core/pipeline/optimize.h"

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/io/write/report_file.h"
#include "core/io/write/storage.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/writer.h"
#include "core/pipeline/recipe_file.h"
#include "core/report/optimize_report.h"

namespace tare::cli {
namespace {

/// Written aside before the model is saved, so that a refusal or a full disk changes nothing.
std::unique_ptr<StagedReport> stage_recipe(const OptimizeArguments& arguments, const Recipe& recipe,
                                           const Model& model, const WritePlan& plan,
                                           Progress& progress) {
  const std::filesystem::path path = *arguments.save_recipe;
  require_unread(path, input_paths(arguments.output.trial));
  for (const ListedFile& file : list_files(plan)) {
    if (same_entry(path, folder_of(plan.target) / file.name))
      fail("cannot write the recipe to {}: the model goes there", path.string());
  }
  return std::make_unique<StagedReport>(path, recipe_json(recipe, model), model.origin(), progress);
}

/// Freeing a deep graph takes a seventh of the run, and the process is about to end. But a source
/// that the save replaced may have a hidden link, which only its destructor removes.
void leave_unfreed(const Snapshot& model, Outcome outcome) {
  const auto is_in_place = [](const SourceFilePtr& file) { return file->is_at(file->path()); };
  const Origin& origin = model->origin();
  if (!is_in_place(origin.file) ||
      !std::ranges::all_of(origin.data_files, is_in_place, &DataFile::file))
    return;
  [[maybe_unused]] static const void* volatile kept = new std::pair(model, std::move(outcome));
}

/// Verifies and saves as asked. `report` has what was found out, also if this throws.
void carry_out(const OutputArguments& arguments, const Job& job, const Snapshot& model,
               const VerifyOptions& trial, OptimizeReport& report, Progress& progress) {
  const Outcome& outcome = report.outcome;
  if (!arguments.dry_run) require_unread(outcome.plan, job.files_read);
  if (arguments.verify && arguments.dry_run) {
    report.verification = verify(model, outcome, trial, progress);
  } else if (arguments.verify) {
    try {
      VerifiedSave result = save_verified(model, outcome, trial, progress, job.overwrite);
      if (result.saved) report.notes = std::move(result.notes);
      report.verification = std::move(result.verification);
    } catch (const VerdictMissing& refusal) {
      report.verification = *refusal.verification;
      throw;
    }
  } else if (!arguments.dry_run) {
    SaveRules(model, outcome).check(job.overwrite);
    report.notes = save(outcome.plan, progress);
  }
  if (report.verification && report.verification->verdict == Verification::Verdict::different)
    fail("nothing was written. {}", summarize(*report.verification));
}

}  // namespace

ExitStatus run_optimize(const OptimizeArguments& arguments, Console& console) {
  const OutputArguments& output = arguments.output;
  const Job job = prepare(arguments.recipe, output);
  const Snapshot model = console.open(arguments.model);
  Progress& progress = console.progress();
  warn_of_unmatched(job.recipe.keep, {&model, 1}, console);
  const VerifyOptions trial = verify_options(output.trial, {&model, 1});
  const std::filesystem::path target =
      output.path.empty() ? optimized_path(arguments.model) : std::filesystem::path(output.path);
  if (!output.dry_run) check_target_early(job, target, *model);
  Outcome outcome = optimize(model, job.recipe, target, progress, job.storage);

  OptimizeReport report{outcome, output.dry_run, outcome.plan.notes};
  std::unique_ptr<StagedReport> recipe;
  report.failure = refusal_of([&] {
    require_storable(outcome.plan);
    if (arguments.save_recipe)
      recipe = stage_recipe(arguments, job.recipe, *model, outcome.plan, progress);
    carry_out(output, job, model, trial, report, progress);
    if (recipe && output.dry_run) recipe->commit();
  });
  if (!report.failure.empty()) {
    if (output.json) console.print_if_possible(to_json(report));
    throw Error(report.failure);
  }
  if (recipe || !output.dry_run) console.note_saved();
  if (recipe && !output.dry_run) {
    const std::string error = refusal_of([&] { recipe->commit(); });
    if (!error.empty()) console.warn("the model is saved, but not the recipe: " + error);
  }
  console.print(output.json ? to_json(report) : to_text(report));
  leave_unfreed(model, std::move(outcome));
  return done;
}

}  // namespace tare::cli
