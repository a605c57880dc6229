// A choice of passes, options and kept names as a JSON file, to be replayed on any model.
// docs/recipes.md describes the format, and every version of it stays readable.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/pipeline/optimize.h"

namespace tare {

inline constexpr int recipe_version = 2;

/// The list as globs alone: its ids, which are `model`'s, become exact names. A name also keeps
/// its namesakes in other graphs.
std::vector<std::string> kept_names(const KeepList& keep, const Model& model);

std::string recipe_json(const Recipe& recipe, const Model& model);
/// Throws an Error that names the key at fault.
Recipe parse_recipe(std::string_view json);

/// Replaces the file atomically, and refuses to overwrite a model or its weights.
void write_recipe(const std::filesystem::path& path, const Recipe& recipe, const Model& model,
                  Progress& progress);
/// Throws an Error that names the file too.
Recipe read_recipe(const std::filesystem::path& path);

}  // namespace tare
