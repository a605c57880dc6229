#include "app/cli/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/io/arrays/npy.h"
#include "core/io/write/storage.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/writer.h"
#include "core/pipeline/options.h"
#include "core/pipeline/recipe_file.h"
#include "core/base/globs.h"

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

struct InputFile {
  /// The input that it is for, if the argument says so.
  std::optional<std::string> input;
  std::filesystem::path path;
};

InputFile parse_input_file(const std::string& text) {
  std::error_code ignored;
  const size_t equals = std::filesystem::exists(text, ignored) ? std::string::npos : text.find('=');
  if (equals == std::string::npos) return {.path = text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace

std::vector<std::filesystem::path> input_paths(const TrialArguments& arguments) {
  std::vector<std::filesystem::path> paths;
  paths.reserve(arguments.input_files.size());
  for (const std::string& text : arguments.input_files)
    paths.push_back(parse_input_file(text).path);
  return paths;
}

Job prepare(const RecipeArguments& recipe, const OutputArguments& output) {
  if (output.path.empty() && !output.dry_run)
    fail<UsageError>("say where to write the result with -o OUT, or use --dry-run");
  Job job{chosen_recipe(recipe), {.storage = parse_storage(output.storage)}};
  job.recipe.measures_loss = output.dry_run || output.verify;
  if (output.data_file_size) job.storage.data_file_bytes = parse_size(*output.data_file_size);
  require_consistent(job.storage);
  job.overwrite = output.overwrite ? Overwrite::yes : Overwrite::no;
  job.files_read = input_paths(output.trial);
  if (recipe.file) job.files_read.emplace_back(*recipe.file);
  return job;
}

void warn_of_unmatched(KeepList keep, std::span<const Snapshot> models, Console& console) {
  for (const Snapshot& model : models) keep.globs = unmatched(keep, *model).globs;
  for (const std::string& glob : keep.globs)
    console.warn(fmt::format("--keep \"{}\" matches no weight or node", glob));
}

void require_storable(const WritePlan& plan) {
  if (const std::string problem = storage_problem(plan); !problem.empty())
    fail("cannot save {}: {}", plan.target.string(), problem);
}

void check_target_early(const Job& job, const std::filesystem::path& target, const Model& source) {
  require_unread(target, job.files_read);
  check_model_destination(target, source.origin().path);
}

std::string refusal_of(const std::function<void()>& save) {
  try {
    save();
    return "";
  } catch (const Cancelled&) {
    throw;
  } catch (const PartlySaved&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const OverwriteRefused& refusal) {
    return fmt::format("{}. Choose another name with -o, or add --overwrite", refusal.what());
  } catch (const Error& error) {
    return error.what();
  }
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
    const InputFile file = parse_input_file(text);
    if (file.input) {
      options.inputs.emplace_back(*file.input, read_npy(file.path));
    } else {
      std::ranges::move(read_arrays(file.path), std::back_inserter(options.inputs));
    }
  }
  return options;
}

}  // namespace tare::cli
