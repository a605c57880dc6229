// The values of options that several subcommands take. A malformed one throws a UsageError.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/cli/commands.h"
#include "core/commands/optimize.h"

namespace tare::cli {

/// Each is NAME=N.
InputSizes parse_sizes(const std::vector<std::string>& assignments);

VerifyOptions verify_options(const TrialArguments& arguments, std::span<const Snapshot> models);

/// Takes on trust that the sizes are those of open dimensions.
VerifyOptions verify_options(const TrialArguments& arguments);

/// What can be settled before any model is opened.
struct Job {
  Recipe recipe;
  WriteOptions storage;
  /// Without its options for verification.
  commands::SaveOptions save;
};

Job make_job(RecipeArguments recipe, const OutputArguments& output);
/// The same for a command that needs -o.
Job prepare(RecipeArguments recipe, const OutputArguments& output);

}  // namespace tare::cli
