#include "core/pipeline/optimize.h"

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/base/error.h"
#include "core/base/staging_folder.h"
#include "core/io/report_file.h"
#include "core/io/storage.h"
#include "core/io/writer.h"
#include "core/pipeline/recipe_file.h"
#include "core/report/optimize_report.h"

namespace tare::cli {
namespace {

/// Asked before the model is saved, so that a refusal leaves nothing behind.
void check_recipe_target(const std::filesystem::path& path, const WritePlan& plan,
                         Progress& progress) {
  check_report_target(path, plan.model->origin(), progress);
  for (const ListedFile& file : list_files(plan)) {
    if (same_entry(path, folder_of(plan.target) / file.name))
      fail("cannot write the recipe to {}: the model goes there", path.string());
  }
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

OptimizeReport carry_out(const OutputArguments& arguments, const Snapshot& model,
                         const Outcome& outcome, const VerifyOptions& trial, Progress& progress) {
  OptimizeReport report{outcome, arguments.dry_run, outcome.plan.notes};
  if (arguments.verify && arguments.dry_run) {
    report.verification = verify(model, outcome, trial, progress);
  } else if (arguments.verify) {
    VerifiedSave result = save_verified(model, outcome, trial, progress);
    report.notes = std::move(result.notes);
    report.verification = std::move(result.verification);
  } else if (!arguments.dry_run) {
    report.notes = save(outcome.plan, progress);
  }
  return report;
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
  Outcome outcome = optimize(model, job.recipe, target, progress, job.storage);
  require_storable(outcome.plan);
  if (arguments.save_recipe) check_recipe_target(*arguments.save_recipe, outcome.plan, progress);

  const OptimizeReport report = carry_out(output, model, outcome, trial, progress);
  if (report.verification && report.verification->verdict == Verification::Verdict::different) {
    fail("nothing was written. {}", summarize(*report.verification));
  }
  // The model is in place by now, so a Ctrl+C comes too late.
  Progress uninterrupted;
  if (arguments.save_recipe)
    write_recipe(*arguments.save_recipe, job.recipe, *model, uninterrupted);
  console.print(output.json ? to_json(report) : to_text(report));
  leave_unfreed(model, std::move(outcome));
  return done;
}

}  // namespace tare::cli
