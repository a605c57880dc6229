#include "core/commands/optimize.h"

#include "core/base/os/staging_folder.h"
#include "core/edits/extract.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/report_file.h"
#include "core/pipeline/recipe_file.h"
#include "core/pipeline/registry.h"

namespace tare::commands {
namespace {

/// A save adds up each weight's loss as it writes. Where the report must not wait for that, or the
/// save may not happen, the passes read the weights themselves.
Recipe recipe_for(Recipe recipe, const SaveOptions& save) {
  recipe.runtime = save.verification.runtime;
  recipe.measures_loss |= save.dry_run || save.verify == Verify::always;
  return recipe;
}

std::vector<std::string> unmatched_in_all(const KeepList& keep, std::span<const Snapshot> models) {
  KeepList left{.globs = keep.globs};
  for (const Snapshot& model : models) left = unmatched(left, *model);
  return left.globs;
}

/// Written aside before the model is saved, so that a refusal or a full disk changes nothing.
std::unique_ptr<StagedReport> stage_recipe(const OptimizeRequest& request, const WritePlan& plan,
                                           Progress& progress) {
  const std::filesystem::path& path = *request.recipe_file;
  std::vector<std::filesystem::path> inputs = request.save.all_files_read();
  std::erase(inputs, request.recipe.file);  // A recipe may be adjusted in place.
  require_unread(path, inputs);
  for (const ListedFile& file : list_files(plan)) {
    if (same_entry(path, folder_of(plan.target) / file.name))
      fail("cannot write the recipe to {}: the model goes there", path.string());
  }
  const Model& model = *request.history.model();
  return std::make_unique<StagedReport>(path, recipe_json(request.recipe, model), model.origin(),
                                        progress);
}

}  // namespace

OptimizeResult run(const OptimizeRequest& request, Progress& progress) {
  const Snapshot& model = request.history.model();
  check_destination(request.destination, *model, request.save);
  // Inputs that do not fit are refused before any work.
  read_samples(*model, request.save.verification.inputs, progress);
  OptimizeResult result{.outcome = optimize(model, recipe_for(request.recipe, request.save),
                                            request.destination, progress, request.storage),
                        .is_dry_run = request.save.dry_run,
                        .unmatched = unmatched_in_all(request.recipe.keep, {&model, 1})};
  result.history = request.history.after(result.outcome);
  attempt(result.save, [&] {
    const WritePlan& plan = result.outcome.plan;
    const auto recipe = request.recipe_file ? stage_recipe(request, plan, progress) : nullptr;
    result.save = run(SaveRequest{result.history, plan, request.save, request.on_disk}, progress);
    if (!recipe || !result.save.failure.empty()) return;
    SaveResult second;
    attempt(result.save.saved() ? second : result.save, [&] { recipe->commit(); });
    result.recipe_failure = second.failure;
  });
  return result;
}

OptimizeResult run(const ExtractRequest& request, Progress& progress) {
  const Snapshot& whole = request.model;
  const Snapshot part = extract(whole, find_values(*whole, request.inputs),
                                find_values(*whole, request.outputs), progress)
                            .model;
  OptimizeResult result{.outcome = {.model = part, .plan = plan_write(part, request.destination)},
                        .history = History(whole).after_edit(part)};
  Outcome& outcome = result.outcome;
  outcome.before = measure(plan_write(whole, request.destination));
  outcome.before.file_bytes = whole->origin().file_bytes();
  outcome.after = measure(outcome.plan);
  result.save = run(SaveRequest{result.history, outcome.plan}, progress);
  return result;
}

OptimizeResult run(const RemoveUnusedRequest& request, Progress& progress) {
  return run(OptimizeRequest{.history = History(request.model),
                             .recipe = {{&find_pass("prune")}},
                             .destination = request.destination,
                             .save = {.dry_run = true}},
             progress);
}

CombineResult run(const CombineRequest& request, Progress& progress) {
  const std::vector<Snapshot>& models = request.models;
  const Recipe recipe = recipe_for(request.recipe, request.save);
  CombineResult result{.is_dry_run = request.save.dry_run,
                       .unmatched = unmatched_in_all(recipe.keep, models)};
  if (request.kind == Combination::Kind::merge) {
    check_destination(request.destination, *models.at(0), request.save);
    result.combination = plan_merge(models.at(0), models.at(1), recipe, request.destination,
                                    progress, request.storage);
  } else {
    result.combination = plan_share(models, recipe, request.destination, progress, request.storage);
  }
  result.save = run(SaveCombinationRequest{result.combination, request.save}, progress);
  return result;
}

}  // namespace tare::commands
