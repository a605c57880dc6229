// The values of options that several subcommands take. A malformed one throws a UsageError.
#pragma once

#include <string>
#include <vector>

#include "app/cli/commands.h"
#include "core/pipeline/verify.h"

namespace tare::cli {

/// Each is NAME=N.
InputSizes parse_sizes(const std::vector<std::string>& assignments);

/// Reads the input files, each of which is FILE or INPUT=FILE.npy.
VerifyOptions verify_options(const TrialArguments& arguments, const Model& model);

}  // namespace tare::cli
