#include "core/pipeline/combine.h"

#include <algorithm>
#include <set>

#include "core/analysis/size/duplicates_across.h"
#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/edits/merge_decoders.h"
#include "core/io/write/data_names.h"
#include "core/io/write/shared_plan.h"
#include "core/ir/model_builder.h"
#include "core/ir/queries.h"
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

bool takes_input(const Model& model, const std::string& name) {
  return std::ranges::any_of(*model.graph(main_graph).inputs, [&](const ValueInfo& input) {
    return model.value(input.value).name == name;
  });
}

/// Given inputs may be for any of the models, so they are read for one that takes all their inputs.
std::vector<Sample> samples_for_any(std::span<const Snapshot> models, const InputOptions& options,
                                    Progress& progress) {
  ModelBuilder all;
  std::vector<ValueInfo> inputs;
  std::set<std::string> names;
  for (const Snapshot& model : models) {
    for (const ValueInfo& input : *model->graph(main_graph).inputs) {
      const Value& value = model->value(input.value);
      if (value.is_initializer() || !names.insert(value.name).second) continue;
      inputs.push_back(
          {all.add_value({.name = value.name, .graph = main_graph, .type = input.type}),
           input.type});
    }
  }
  all.set_graph_inputs(main_graph, std::move(inputs));
  return read_samples(all.model(), options, progress);
}

/// Without the arrays that are meant for another model, and the samples for the other branch.
std::vector<NamedArrays> samples_for_source(const Combination& combination, size_t index,
                                            std::span<const Sample> samples) {
  std::vector<NamedArrays> own;
  for (const Sample& sample : samples) {
    const TensorPtr side = array_named(sample.arrays, cache_switch_name);
    if (combination.kind == Combination::Kind::merge && side &&
        (side->data->read_all().find_first_not_of('\0') == 0) != (index == 1))
      continue;
    NamedArrays arrays = sample.arrays;
    std::erase_if(arrays, [&](const auto& array) {
      return !takes_input(*combination.sources[index], array.first);
    });
    if (!arrays.empty()) own.push_back(std::move(arrays));
  }
  return own;
}

/// Lets a merged decoder stand in for one of its sources.
void choose_branch(ResultToVerify& merged, const Model& source, const Model& other,
                   bool with_past) {
  for (const ValueInfo& output : *other.graph(main_graph).outputs)
    merged.other_outputs.insert(other.value(output.value).name);
  for (const ValueInfo& output : *source.graph(main_graph).outputs)
    merged.other_outputs.erase(source.value(output.value).name);
  merged.adapt_inputs = [model = merged.model, with_past](NamedArrays inputs) {
    const std::vector<uint8_t> side{static_cast<uint8_t>(with_past)};
    inputs.emplace_back(cache_switch_name, make_tensor(ElementType::boolean, {1}, side));
    const Sample given{"", std::move(inputs)};
    return complete_samples(*model, input_sizes(*model), {&given, 1}).at(0).arrays;
  };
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
  std::vector<Snapshot> all = sources;
  all.insert(all.end(), results.begin(), results.end());
  const std::vector<Sample> samples = samples_for_any(all, options.inputs, progress);
  const bool is_merged = combination.kind == Combination::Kind::merge;
  std::vector<Verification> found;
  for (size_t index = 0; index < sources.size(); ++index) {
    VerifyOptions own = options;
    own.inputs = {.arrays = samples_for_source(combination, index, samples),
                  .sizes = options.inputs.sizes};
    const size_t made = is_merged ? 0 : index;
    ResultToVerify result =
        result_to_verify(History(sources[index]).after(combination.outcomes[made]));
    result.written = results[made];
    if (is_merged) choose_branch(result, *sources[index], *sources[1 - index], index == 1);
    found.push_back(Verifier(sources[index], result, own, progress).compare());
  }
  return found;
}

}  // namespace tare
