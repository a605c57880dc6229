// All that a model made of two others takes from them, apart from their main graphs.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/edits/model_copier.h"

namespace tare {

using ModelPair = std::array<const Model*, 2>;

/// The model's file name, or "the first model" or "the second model".
std::string name_in_pair(const ModelPair& models, size_t side);

/// The first model's header, with the opsets and metadata of both. Throws an Error if they import
/// one domain at two versions.
Header joint_header(const ModelPair& models, std::vector<std::string>& notes);

/// Has no path of its own, and the data files of both.
Origin joint_origin(const ModelPair& models);

/// Copies the functions of both: once if they are the same, and otherwise with the second model's
/// renamed. So this goes before the copying of any call.
std::vector<Function> joint_functions(const ModelPair& models, std::array<ModelCopier, 2>& copiers);

}  // namespace tare
