#include "app/cli/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/io/npy.h"
#include "core/io/storage.h"
#include "core/pipeline/options.h"
#include "core/pipeline/recipe_file.h"
#include "core/transforms/name_lists.h"

namespace tare::cli {
namespace {

Recipe chosen_recipe(const RecipeArguments& arguments) {
  Recipe recipe;
  PassChoice choice = arguments.passes;
  if (arguments.file) {
    recipe = read_recipe(*arguments.file);
    choice.preset = "none";
    for (const Pass* pass : recipe.passes) choice.with.emplace_back(pass->name);
  }
  recipe.passes = choose_passes(choice);
  const OptionValues given = parse_options(arguments.options, recipe.passes);
  for (const auto& [key, value] : given) recipe.options[key] = value;
  require_in_effect(given, recipe.options, recipe.passes);
  for (const std::string& list : arguments.keep)
    std::ranges::move(split_names(list), std::back_inserter(recipe.keep.globs));
  return recipe;
}

/// Each size must be that of an open dimension in at least one of the models.
void require_open_somewhere(InputSizes sizes, std::span<const Snapshot> models) {
  for (const Snapshot& model : models.subspan(1)) {
    for (const auto& open : input_sizes(*model)) sizes.erase(open.first);
  }
  require_open_dimensions(*models[0], sizes);
}

}  // namespace

Job prepare(const RecipeArguments& recipe, const OutputArguments& output) {
  if (output.path.empty() && !output.dry_run)
    fail<UsageError>("say where to write the result with -o OUT, or use --dry-run");
  Job job{chosen_recipe(recipe), {.storage = parse_storage(output.storage)}};
  job.recipe.measures_loss = output.dry_run || output.verify;
  if (output.data_file_size) job.storage.data_file_bytes = parse_size(*output.data_file_size);
  require_consistent(job.storage);
  return job;
}

void warn_of_unmatched(KeepList keep, std::span<const Snapshot> models, Console& console) {
  for (const Snapshot& model : models) keep.globs = unmatched_globs(keep, *model);
  for (const std::string& glob : keep.globs)
    console.warn(fmt::format("--keep \"{}\" matches no weight or node", glob));
}

void require_storable(const WritePlan& plan) {
  if (const std::string problem = storage_problem(plan); !problem.empty())
    fail("cannot save {}: {}", plan.target.string(), problem);
}

InputSizes parse_sizes(const std::vector<std::string>& assignments) {
  InputSizes sizes;
  for (const std::string& text : assignments) {
    const size_t equals = text.rfind('=');
    const char* end = text.data() + text.size();
    int32_t size = -1;
    if (equals == std::string::npos ||
        std::from_chars(text.data() + equals + 1, end, size).ptr != end || size < 0) {
      fail<UsageError>("--dim takes NAME=N, such as batch=4, and not \"{}\"", text);
    }
    sizes[text.substr(0, equals)] = size;
  }
  return sizes;
}

VerifyOptions verify_options(const TrialArguments& arguments, std::span<const Snapshot> models) {
  VerifyOptions options{.sizes = parse_sizes(arguments.dims), .tolerance = arguments.tolerance};
  require_open_somewhere(options.sizes, models);
  if (!std::isfinite(options.tolerance.value_or(0)) || options.tolerance.value_or(0) < 0)
    fail<UsageError>("--tolerance takes a number from 0");
  for (const std::string& text : arguments.input_files) {
    std::error_code ignored;
    const size_t equals =
        std::filesystem::exists(text, ignored) ? std::string::npos : text.find('=');
    if (equals == std::string::npos) {
      std::ranges::move(read_arrays(text), std::back_inserter(options.inputs));
    } else {
      options.inputs.emplace_back(text.substr(0, equals), read_npy(text.substr(equals + 1)));
    }
  }
  return options;
}

}  // namespace tare::cli
