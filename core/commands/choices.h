// Turns what a user chose, in the words of the documentation, into a Recipe.
#pragma once

#include <filesystem>
#include <optional>

#include "core/pipeline/optimize.h"
#include "core/pipeline/registry.h"

namespace tare::commands {

struct RecipeChoices {
  PassChoice passes;
  /// Globs.
  std::vector<std::string> keep;
  /// Each is PASS.KEY=VALUE.
  std::vector<std::string> options;
  /// Takes the place of the preset. The other choices adjust it.
  std::optional<std::filesystem::path> file;
  std::optional<std::string> target;
  /// Unless a lossy pass is chosen, either of these adds `fit`, and makes simplify the default.
  std::optional<std::string> max_size;
  std::optional<double> max_error;
  /// Each is INPUT=D,D,... Together they are short for the pass `shapes` and its option.
  std::vector<std::string> shapes;
};

/// Throws a UsageError that names the choice which is unknown, or would have no effect.
Recipe make_recipe(const RecipeChoices& choices);

}  // namespace tare::commands
