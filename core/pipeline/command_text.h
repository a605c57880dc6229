#pragma once

#include <filesystem>
#include <string>

#include "core/pipeline/optimize.h"

namespace tare {

/// The values of --inputs, --image and --dim. Those that are empty are left out.
struct InputWords {
  std::string source;
  std::string images;
  InputSizes sizes;
};

/// The `tare optimize` command that does the same to the file that `model` came from, quoted for a
/// POSIX shell. Edits that were made to the model since are not part of it.
std::string command_text(const Recipe& recipe, const Model& model,
                         const std::filesystem::path& target, const WriteOptions& options = {},
                         const InputWords& inputs = {});

}  // namespace tare
