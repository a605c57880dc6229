#include "app/cli/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/base/globs.h"
#include "core/io/arrays/npy.h"
#include "core/io/write/storage.h"

namespace tare::cli {
namespace {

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

Job prepare(RecipeArguments recipe, const OutputArguments& output) {
  if (output.path.empty() && !output.dry_run)
    fail<UsageError>("say where to write the result with -o OUT, or use --dry-run");
  for (const std::string& list : std::exchange(recipe.keep, {}))
    std::ranges::move(split_names(list), std::back_inserter(recipe.keep));
  Job job{commands::make_recipe(recipe), {.storage = parse_storage(output.storage)}};
  if (output.data_file_size) job.storage.data_file_bytes = parse_size(*output.data_file_size);
  require_consistent(job.storage);
  job.save = {.dry_run = output.dry_run,
              .overwrite = static_cast<commands::Overwrite>(output.overwrite),
              .verify = output.verify ? commands::Verify::always : commands::Verify::never};
  for (const std::string& text : output.trial.input_files)
    job.save.files_read.push_back(parse_input_file(text).path);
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
