// The subcommands. Each returns its exit status, or throws.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/console.h"
#include "core/commands/run_choices.h"

namespace tare::cli {

enum ExitStatus : int {
  done = 0,
  failed = 1,
  wrong_usage = 2,
  different = 3,
  partly_saved = 4,
  some_failed = 5,
};

using commands::Job;
using TrialArguments = commands::TrialChoices;

struct RunArguments {
  std::string model;
  std::vector<std::string> values;
  std::optional<std::string> output;
  TrialArguments trial;
  bool json = false;
};

struct ProfileArguments {
  std::string model;
  std::optional<std::string> other;
  int threads = 0;
  TrialArguments trial;
  bool json = false;
};

struct VerifyArguments {
  std::string left;
  std::string right;
  TrialArguments trial;
  bool json = false;
};

using RecipeArguments = commands::RecipeChoices;

struct OutputArguments : commands::OutputChoices {
  bool json = false;
};

struct OptimizeArguments {
  std::string model;
  RecipeArguments recipe;
  OutputArguments output;
  std::optional<std::string> save_recipe;
  std::optional<std::string> html;
};

struct OptimizeAllArguments {
  std::vector<std::string> models;
  bool variants = false;
  RecipeArguments recipe;
  OutputArguments output;
};

struct MergeArguments {
  std::string no_past;
  std::string with_past;
  RecipeArguments recipe;
  OutputArguments output;
};

struct ShareArguments {
  std::vector<std::string> models;
  RecipeArguments recipe;
  OutputArguments output;
};

struct DuplicatesArguments {
  std::vector<std::string> models;
  bool json = false;
};

struct InspectArguments {
  std::string model;
  std::vector<std::string> dims;
  std::optional<std::string> html;
  bool json = false;
};

struct CheckArguments {
  std::string model;
  std::string target = "onnxruntime";
  bool no_cures = false;
  bool json = false;
};

struct DiffArguments {
  std::string left;
  std::string right;
  bool json = false;
};

struct ExtractArguments {
  std::string model;
  std::string output;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

ExitStatus run_extract(const ExtractArguments& arguments, Console& console);
ExitStatus run_optimize(const OptimizeArguments& arguments, Console& console);
ExitStatus run_optimize_all(const OptimizeAllArguments& arguments, Console& console);
ExitStatus run_merge_decoders(const MergeArguments& arguments, Console& console);
ExitStatus run_share(const ShareArguments& arguments, Console& console);
ExitStatus run_duplicates(const DuplicatesArguments& arguments, Console& console);
ExitStatus run_inspect(const InspectArguments& arguments, Console& console);
ExitStatus run_check(const CheckArguments& arguments, Console& console);
ExitStatus run_diff(const DiffArguments& arguments, Console& console);
ExitStatus run_verify(const VerifyArguments& arguments, Console& console);
ExitStatus run_model(const RunArguments& arguments, Console& console);
ExitStatus run_profile(const ProfileArguments& arguments, Console& console);
ExitStatus run_passes(Console& console);

}  // namespace tare::cli
