// Which data files count as a model's own. Only those may be replaced or removed by a save.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace tare {

/// NAME.onnx.data, or NAME.onnx_data when saving over a model that has that.
std::string data_file_name(const Origin& origin, const std::filesystem::path& target);
/// The name that a data file has for a moment while it replaces another.
std::string interim_name(std::string_view data_name, int attempt);

/// NAME.onnx.data, NAME.onnx_data, NAME_<n>.onnx.data, or an interim name of one of those.
bool is_own_data_name(const std::filesystem::path& model, std::string_view name);
bool is_interim_name(const std::filesystem::path& model, std::string_view name);

}  // namespace tare
