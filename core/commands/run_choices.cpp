#include "core/commands/run_choices.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/base/globs.h"
#include "core/io/write/storage.h"

namespace tare::commands {
namespace {

/// Each size must be that of an open dimension in at least one of the models.
void require_open_somewhere(InputSizes sizes, std::span<const Snapshot> models) {
  for (const Snapshot& model : models.subspan(1)) {
    for (const auto& open : input_sizes(*model)) sizes.erase(open.first);
  }
  require_open_dimensions(*models[0], sizes);
}

std::map<std::string, Measure> parse_measures(const std::vector<std::string>& assignments) {
  std::map<std::string, Measure> measures;
  for (const std::string& text : assignments) {
    const size_t equals = text.rfind('=');
    const auto is_named = [&](Measure measure) {
      return text.substr(equals + 1) == measure_name(measure);
    };
    constexpr std::array choices{Measure::scores, Measure::noise, Measure::labels};
    const auto* chosen = std::ranges::find_if(choices, is_named);
    if (equals == std::string::npos || chosen == choices.end())
      fail<UsageError>(
          "--measure takes OUTPUT=scores, OUTPUT=noise or OUTPUT=labels, and not \"{}\"", text);
    measures[text.substr(0, equals)] = *chosen;
  }
  return measures;
}

void require_bound(const std::optional<double>& bound, const char* flag) {
  if (bound && !(std::isfinite(*bound) && *bound >= 0))
    fail<UsageError>("{} takes a number from 0", flag);
}

}  // namespace

Job prepare(RecipeChoices recipe, const OutputChoices& output) {
  if (output.path.empty() && !output.dry_run)
    fail<UsageError>("say where to write the result with -o OUT, or use --dry-run");
  return make_job(std::move(recipe), output);
}

Job make_job(RecipeChoices recipe, const OutputChoices& output) {
  for (const std::string& list : std::exchange(recipe.keep, {}))
    std::ranges::move(split_names(list), std::back_inserter(recipe.keep));
  Job job{make_recipe(recipe), {.storage = parse_storage(output.storage)}};
  if (output.data_file_size) job.storage.data_file_bytes = parse_size(*output.data_file_size);
  require_consistent(job.storage);
  job.save = {
      .dry_run = output.dry_run,
      .overwrite = static_cast<Overwrite>(output.overwrite),
      .verify = output.no_verify ? Verify::never
                : output.verify || output.trial.asks_for_runs() || job.recipe.budget.is_set()
                    ? Verify::always
                    : Verify::if_lossy};
  job.save.is_temporary = output.is_temporary;
  if (recipe.file) job.save.files_read.push_back(*recipe.file);
  return job;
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

VerifyOptions verify_options(const TrialChoices& choices, std::span<const Snapshot> models) {
  require_open_somewhere(parse_sizes(choices.dims), models);
  return verify_options(choices);
}

VerifyOptions verify_options(const TrialChoices& choices) {
  require_bound(choices.tolerance, "--tolerance");
  require_bound(choices.max_error, "--max-error");
  VerifyOptions options{
      {.inputs = {.sizes = parse_sizes(choices.dims), .least_generated = choices.least_generated},
       .runtime = choices.runtime},
      choices.tolerance,
      choices.max_error,
      parse_measures(choices.measures),
      choices.by_node};
  if (choices.images) options.inputs.images = parse_image_options(*choices.images);
  for (const std::string& text : choices.input_files)
    options.inputs.sources.push_back(parse_input_source(text));
  // Otherwise a slip of the keyboard would save an unverified model.
  if (std::error_code ignored;
      !options.runtime.empty() && !is_regular_file(options.runtime, ignored))
    throw Error("--runtime takes a library such as libonnxruntime.so, and there is no file " +
                    choices.runtime,
                ENOENT);
  return options;
}

FolderRequest folder_request(std::vector<std::filesystem::path> paths, RecipeChoices recipe,
                             const OutputChoices& output, bool writes_variants) {
  recipe.max_error = output.trial.max_error;
  // So that --set takes the options of every pass that some variant runs.
  if (writes_variants) recipe.passes = {.preset = "fp16", .with = {"int8", "int4"}};
  Job job = make_job(std::move(recipe), output);
  job.save.verification = verify_options(output.trial);
  if (!output.no_verify && !output.dry_run) job.save.verify = Verify::always;
  return {std::move(paths), output.path, job.recipe, writes_variants, job.storage, job.save};
}

}  // namespace tare::commands
