#include "core/commands/optimize.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/base/os/staging_folder.h"
#include "core/base/text.h"
#include "core/edits/extract.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/report_file.h"
#include "core/pipeline/lowered_opset.h"
#include "core/pipeline/recipe_file.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"

namespace tare::commands {
namespace {

/// A save adds up each weight's loss as it writes. Where the report must not wait for that, or the
/// save may not happen, the passes read the weights themselves.
Recipe recipe_for(Recipe recipe, const SaveOptions& save) {
  recipe.runtime = save.verification.runtime;
  recipe.measures_loss |= save.dry_run || save.verify == Verify::always;
  return recipe;
}

bool verifies_lossy(const SaveOptions& save) {
  return save.verify == Verify::always || (save.verify == Verify::if_lossy && !save.dry_run);
}

/// The model is run for a quantizing pass if it will be run anyway, or if the request implies that.
Recipe with_search(Recipe recipe, const OptimizeRequest& request) {
  const SaveOptions& save = request.save;
  const bool has_fit = std::ranges::count(recipe.passes, &find_pass("fit")) > 0;
  if (verifies_lossy(save) || save.verification.inputs.is_given() || has_fit)
    recipe.search = {save.verification, !request.calibrates_on_all, false, 1, request.study};
  return recipe;
}

/// Changes the recipe so that a result which has missed its bound may meet it. False if nothing
/// can.
bool ask_for_less_error(Recipe& recipe, const OptimizeResult& missed) {
  const Verification* found = missed.save.verification();
  if (missed.save.status != SaveResult::Status::different || found->tolerance || !found->result)
    return false;
  if (missed.outcome.study && std::isfinite(found->max_error.value_or(0))) {
    Search& search = recipe.search.value();
    if (missed.outcome.precision->predicted_error)
      search.aim *=
          std::clamp(found->max_error.value_or(0) / found->error.value_or(INFINITY), 0.2, 0.8);
    if (search.options.max_error) recipe.budget.error = search.options.max_error;
    search.raises = true;
    search.study = missed.outcome.study;
    return true;
  }
  // fp16 has only float32 above it, for the nodes in which the error arises.
  if (std::ranges::count(recipe.passes, &find_pass("fp16")) == 0) return false;
  const size_t before = recipe.keep.nodes.size();
  for (const Cause& cause : found->causes) {
    if (cause.error >= found->causes[0].error / 10) recipe.keep.nodes.insert(cause.node);
  }
  return recipe.keep.nodes.size() > before;
}

void note_spared(const OptimizeRequest& request, const Recipe& recipe, SaveResult& save) {
  std::vector<std::string> names;
  for (const NodeId node : recipe.keep.nodes) {
    if (!request.recipe.keep.nodes.contains(node))
      names.push_back(node_label(*request.history.opened(), node));
  }
  if (names.empty()) return;
  save.notes.push_back(fmt::format("To keep the error within its bound, {} in float32: \"{}\".",
                                   counted(names.size(), "node stays", "nodes stay"),
                                   fmt::join(names, "\", \"")));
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

bool is_quantizing(const Step& step) {
  return step.pass->takes_precision_plan;
}

OptimizeResult save_outcome(const OptimizeRequest& request, Outcome outcome, Progress& progress) {
  OptimizeResult result{
      .outcome = std::move(outcome),
      .is_dry_run = request.save.dry_run,
      .unmatched = unmatched_in_all(request.recipe.keep, {&request.history.model(), 1})};
  result.history = request.history.after(result.outcome);
  attempt(result.save, [&] {
    if (!result.outcome.excess.empty()) throw Error(result.outcome.excess);
    require_lowered_opset(*request.history.model(), request.recipe, result.outcome);
    const WritePlan& plan = result.outcome.plan;
    const auto recipe = request.recipe_file ? stage_recipe(request, plan, progress) : nullptr;
    result.save = run(SaveRequest{result.history, plan, request.save, request.on_disk}, progress);
    if (!recipe || !result.save.failure.empty()) return;
    SaveResult second;
    attempt(result.save.saved() ? second : result.save, [&] { recipe->commit(); });
    result.recipe_failure = second.failure;
  });
  const Verification* found = result.save.verification();
  if (result.outcome.precision && found != nullptr && found->error)
    result.outcome.precision->scale_to(*found->error);
  return result;
}

}  // namespace

OptimizeResult run(const OptimizeRequest& request, Progress& progress) {
  const Snapshot& model = request.history.model();
  check_destination(request.destination, *model, request.save);
  // Inputs that do not fit are refused before any work, unless they are meant for new shapes.
  if (std::ranges::count(request.recipe.passes, &find_pass("shapes")) == 0)
    read_samples(*model, request.save.verification.inputs, progress);
  Recipe recipe = with_search(recipe_for(request.recipe, request.save), request);
  OptimizeResult first = save_outcome(
      request, optimize(model, recipe, request.destination, progress, request.storage), progress);
  if (!recipe.search && std::ranges::any_of(first.outcome.steps, is_quantizing) &&
      request.save.dry_run) {
    first.save.notes.emplace_back(
        "This is the size without verification. A verified result may be larger: it gets faster "
        "forms and more bits as their measured error says.");
  }

  constexpr int most_rounds = 4;
  OptimizeResult last;
  for (int round = 0; round < most_rounds && ask_for_less_error(recipe, round == 0 ? first : last);
       ++round) {
    Outcome outcome = optimize(model, recipe, request.destination, progress, request.storage);
    // A result with nothing rounded is not what was asked for.
    if (fidelity_of(outcome) != Fidelity::lossy && fidelity_of(first.outcome) == Fidelity::lossy)
      break;
    last = save_outcome(request, std::move(outcome), progress);
    if (last.save.status == SaveResult::Status::different) continue;
    note_spared(request, recipe, last.save);
    return last;
  }
  return first;
}

OptimizeResult run(const ExtractRequest& request, Progress& progress) {
  const Snapshot& whole = request.model;
  const Edit cut = extract(whole, find_values(*whole, request.inputs),
                           find_values(*whole, request.outputs), progress);
  const Snapshot& part = cut.model;
  OptimizeResult result{.outcome = {.model = part, .plan = plan_write(part, request.destination)},
                        .history = History(whole).after_edit(part)};
  Outcome& outcome = result.outcome;
  outcome.before = measure(plan_write(whole, request.destination));
  outcome.before.file_bytes = whole->origin().file_bytes();
  outcome.after = measure(outcome.plan);
  result.save = run(SaveRequest{result.history, outcome.plan}, progress);
  std::ranges::copy(cut.notes, std::back_inserter(result.save.notes));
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
