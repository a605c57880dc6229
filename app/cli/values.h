// The values of options that several subcommands take. A malformed one throws a UsageError.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/input_sizes.h"

namespace tare::cli {

/// Each is NAME=N.
InputSizes parse_sizes(const std::vector<std::string>& assignments);

}  // namespace tare::cli
