// Lists the models in a folder, for commands that take a folder in place of several files.
#pragma once

#include <filesystem>
#include <vector>

namespace tare {

/// The .onnx files of a folder, in any letter case and without hidden ones, sorted by name. Opens
/// none of them. Throws an Error if the folder cannot be read.
std::vector<std::filesystem::path> models_in(const std::filesystem::path& folder);

/// The paths, with each folder replaced by its models, or by those of its "onnx" folder if it has
/// none itself. Each model is there once. Throws an Error for a folder without models.
std::vector<std::filesystem::path> expand_folders(const std::vector<std::filesystem::path>& paths);

}  // namespace tare
