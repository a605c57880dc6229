// Turns what a user chose about running and saving, in the words of the documentation, into the
// options of a request. A malformed choice throws a UsageError.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/commands/choices.h"
#include "core/commands/folder.h"
#include "core/commands/optimize.h"

namespace tare::commands {

/// How models are run, and how their outputs are judged.
struct TrialChoices {
  std::vector<std::string> input_files;
  std::vector<std::string> dims;
  std::optional<std::string> images;
  std::string runtime;
  std::optional<double> tolerance;
  std::optional<double> max_error;
  std::vector<std::string> measures;
  bool by_node = false;
  /// See InputOptions.
  size_t least_generated = 0;

  /// Whether an option was given that makes sense only if the result is run.
  bool asks_for_runs() const { return !input_files.empty() || tolerance || max_error || by_node; }
};

/// Where the result goes, and how it is checked.
struct OutputChoices {
  std::string path;
  std::string storage = "keep";
  std::optional<std::string> data_file_size;
  TrialChoices trial;
  bool verify = false;
  bool no_verify = false;
  bool overwrite = false;
  bool dry_run = false;
  /// See SaveOptions.
  bool is_temporary = false;
};

/// Each is NAME=N.
InputSizes parse_sizes(const std::vector<std::string>& assignments);

VerifyOptions verify_options(const TrialChoices& choices, std::span<const Snapshot> models);
/// Takes on trust that the sizes are those of open dimensions.
VerifyOptions verify_options(const TrialChoices& choices);

/// What can be settled before any model is opened.
struct Job {
  Recipe recipe;
  WriteOptions storage;
  /// Without its options for verification.
  SaveOptions save;
};

/// Each item of the recipe's `keep` may hold several globs, separated by commas.
Job make_job(RecipeChoices recipe, const OutputChoices& output);
/// The same for a command that needs an output.
Job prepare(RecipeChoices recipe, const OutputChoices& output);

FolderRequest folder_request(std::vector<std::filesystem::path> paths, RecipeChoices recipe,
                             const OutputChoices& output, bool writes_variants);

}  // namespace tare::commands
