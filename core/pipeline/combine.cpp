#include "core/pipeline/combine.h"

#include <algorithm>
#include <set>

#include "core/analysis/size/duplicates_across.h"
#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/edits/merge_decoders.h"
#include "core/io/write/data_names.h"
#include "core/io/write/shared_plan.h"
#include "core/ir/queries.h"
#include "core/pipeline/branch_backend.h"
#include "core/pipeline/registry.h"

namespace tare {
namespace {

void add_totals(Totals& sum, const Totals& more) {
  sum.weight_bytes += more.weight_bytes;
  sum.rebuilt_bytes += more.rebuilt_bytes;
  sum.nodes += more.nodes;
  sum.weights += more.weights;
}

/// Ids mean something in one model only.
Recipe for_any_model(Recipe recipe) {
  recipe.keep = {.globs = recipe.keep.globs};
  return recipe;
}

void sum_up(Combination& combination) {
  for (const Snapshot& source : combination.sources)
    add_totals(combination.before, measure({.model = source}));
  combination.before.file_bytes = bytes_on_disk(combination.sources);
  for (const Outcome& outcome : combination.outcomes) add_totals(combination.after, outcome.after);
  combination.files = list_files(combination.plans());
  for (const ListedFile& file : combination.files) combination.after.file_bytes += file.bytes;
  std::ranges::copy(combination.outcomes[0].plan.notes, std::back_inserter(combination.notes));
}

void require_shareable(std::span<const Snapshot> models, const WriteOptions& options) {
  if (models.size() < 2) fail<UsageError>("sharing takes at least two models");
  if (options.storage == StorageStyle::embedded)
    fail<UsageError>("models cannot share weights that are embedded");
  std::set<std::string> names;
  for (const Snapshot& model : models) {
    const std::string name = model->origin().path.filename();
    if (!names.insert(name).second)
      fail("two of the models are named {}, and one folder cannot hold both", name);
  }
}

/// The options without the arrays that are meant for another model, or for the other branch.
VerifyOptions options_for_source(const Combination& combination, size_t index,
                                 VerifyOptions options) {
  const auto takes = [](const Model& model, const std::string& name) {
    return std::ranges::any_of(*model.graph(main_graph).inputs, [&](const ValueInfo& input) {
      return model.value(input.value).name == name;
    });
  };
  const auto side =
      std::ranges::find(options.inputs, cache_switch_name, &NamedArrays::value_type::first);
  if (combination.kind == Combination::Kind::merge && side != options.inputs.end()) {
    const bool with_past = side->second->data->read_all().find_first_not_of('\0') == 0;
    options.inputs.erase(side);
    if (with_past != (index == 1)) options.inputs.clear();
  }
  // One that no model takes stays, and is reported as the mistake that it is.
  std::erase_if(options.inputs, [&](const auto& array) {
    return !takes(*combination.sources[index], array.first) &&
           std::ranges::any_of(combination.sources,
                               [&](const Snapshot& other) { return takes(*other, array.first); });
  });
  return options;
}

}  // namespace

std::filesystem::path Combination::folder() const {
  return folder_of(outcomes[0].plan.target);
}

std::vector<WritePlan> Combination::plans() const {
  std::vector<WritePlan> plans;
  plans.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) plans.push_back(outcome.plan);
  return plans;
}

Combination plan_merge(const Snapshot& no_past, const Snapshot& with_past, const Recipe& recipe,
                       const std::filesystem::path& target, Progress& progress,
                       const WriteOptions& options) {
  progress.begin("Merging");
  Edit merged = merge_decoders(*no_past, *with_past, progress);
  Recipe with_dedup = for_any_model(recipe);
  with_dedup.passes.push_back(&find_pass("dedup"));
  with_dedup.passes = in_running_order(with_dedup.passes);

  Combination combination{Combination::Kind::merge, {no_past, with_past}};
  combination.notes = std::move(merged.notes);
  combination.outcomes.push_back(optimize(merged.model, with_dedup, target, progress, options));
  sum_up(combination);
  combination.outcomes[0].before = combination.before;
  return combination;
}

Combination plan_share(std::span<const Snapshot> models, const Recipe& recipe,
                       const std::filesystem::path& folder, Progress& progress,
                       const WriteOptions& options) {
  require_shareable(models, options);
  Combination combination{Combination::Kind::share, {models.begin(), models.end()}};
  std::vector<Snapshot> results;
  std::vector<WritePlan> plans;
  for (const Snapshot& model : models) {
    const std::filesystem::path target = folder / model->origin().path.filename();
    combination.outcomes.push_back(optimize(model, for_any_model(recipe), target, progress));
    results.push_back(combination.outcomes.back().model);
    plans.push_back({.model = results.back(), .target = target});
  }

  DataLayout layout{.part_bytes = options.data_file_bytes, .source_bytes = bytes_on_disk(models)};
  const std::vector<DuplicatesAcross> groups = find_copies_across(results, progress);
  for (const DuplicatesAcross& group : groups) {
    for (const CopyInModel& copy : group.copies)
      layout.twins[stored_tensor(*results[copy.model], copy.value).get()] = group.tensor.get();
  }
  plan_shared_data(plans, std::move(layout), progress);
  for (size_t index = 0; index < plans.size(); ++index) {
    Outcome& outcome = combination.outcomes[index];
    outcome.plan = std::move(plans[index]);
    outcome.after = measure(outcome.plan);
  }
  const auto is_shared = [](const DuplicatesAcross& group) {
    return group.spans_models() && group.tensor->bytes() > small_tensor_bytes;
  };
  if (std::ranges::none_of(groups, is_shared))
    combination.notes.emplace_back("The models have no weight over 1 KiB in common.");
  const auto has_chunks = [](const Snapshot& model) { return chunk_count(model->origin()) > 0; };
  if (std::ranges::any_of(models, has_chunks)) {
    combination.notes.emplace_back(
        "Transformers.js looks for NAME.onnx_data, and does not find a shared data file by "
        "itself.");
  }
  sum_up(combination);
  return combination;
}

std::vector<Verification> verify_combination(const Combination& combination,
                                             const std::vector<Snapshot>& results,
                                             const VerifyOptions& options, Progress& progress) {
  const std::vector<Snapshot>& sources = combination.sources;
  const bool merged = combination.kind == Combination::Kind::merge;
  std::vector<Verification> found;
  for (size_t index = 0; index < sources.size(); ++index) {
    VerifyOptions own = options_for_source(combination, index, options);
    std::optional<BranchBackend> branch;
    if (merged)
      own.backend = &branch.emplace(*sources[index], *sources[1 - index], index == 1, own.backend);
    const size_t result = merged ? 0 : index;
    // The steps say how close the outputs must be, and which pass is at fault if they are not.
    const Outcome outcome{.model = results[result], .steps = combination.outcomes[result].steps};
    found.push_back(verify(sources[index], outcome, own, progress));
  }
  return found;
}

}  // namespace tare
