// The values of options that several subcommands take. A malformed one throws a UsageError.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "app/cli/commands.h"
#include "core/pipeline/verify.h"

namespace tare::cli {

/// Each is NAME=N.
InputSizes parse_sizes(const std::vector<std::string>& assignments);

/// Reads the input files, each of which is FILE or INPUT=FILE.npy.
VerifyOptions verify_options(const TrialArguments& arguments, std::span<const Snapshot> models);

std::vector<std::filesystem::path> input_paths(const TrialArguments& arguments);

/// What can be settled before any model is opened.
struct Job {
  Recipe recipe;
  WriteOptions storage;
  Overwrite overwrite = Overwrite::no;
  /// The recipe and the inputs, which the result must not replace.
  std::vector<std::filesystem::path> files_read;
};

/// A recipe file takes the place of the preset, and the other options adjust it.
Job prepare(const RecipeArguments& recipe, const OutputArguments& output);

/// Warns of each glob that matches nothing in any of the models.
void warn_of_unmatched(KeepList keep, std::span<const Snapshot> models, Console& console);

/// Throws what saving would, so that a dry run does too.
void require_storable(const WritePlan& plan);

/// Refuses a target before any work is done for it.
void check_target_early(const Job& job, const std::filesystem::path& target, const Model& source);

/// Runs `save`, and returns the message of the error that it ends in, or "". That leaves the files
/// as they were, and the command still has a result to print. A cancel and PartlySaved pass
/// through.
std::string refusal_of(const std::function<void()>& save);

}  // namespace tare::cli
