// The values of options that several subcommands take. A malformed one throws a UsageError.
#pragma once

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

/// What can be settled before any model is opened.
struct Job {
  Recipe recipe;
  WriteOptions storage;
};

/// A recipe file takes the place of the preset, and the other options adjust it.
Job prepare(const RecipeArguments& recipe, const OutputArguments& output);

/// Warns of each glob that matches nothing in any of the models.
void warn_of_unmatched(KeepList keep, std::span<const Snapshot> models, Console& console);

/// Throws what saving would, so that a dry run does too.
void require_storable(const WritePlan& plan);

}  // namespace tare::cli
