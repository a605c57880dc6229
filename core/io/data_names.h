// Which data files count as a model's own. Only those may be replaced or removed by a save.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace tare {

/// NAME.onnx.data, or NAME.onnx_data when saving over a model that has that.
std::string data_file_name(const Origin& origin, const std::filesystem::path& target);
/// NAME_<part>.onnx.data.
std::string part_name(const std::filesystem::path& model, size_t part);
/// shared.data or shared_<part>.data; for the second set in a folder, shared-2.data and so on.
std::string shared_data_name(size_t set, std::optional<size_t> part);
/// The name that a data file has for a moment while it replaces another.
std::string interim_name(std::string_view data_name, int attempt);

/// NAME.onnx.data, NAME.onnx_data, NAME_<n>.onnx.data, or an interim name of one of those.
bool is_own_data_name(const std::filesystem::path& model, std::string_view name);
/// One that shared_data_name() gives, or an interim name of one.
bool is_shared_data_name(std::string_view name);
bool is_interim_name(std::string_view name);
/// Whether its data files are the numbered parts of one model, which may have been renamed since.
bool has_numbered_parts(const Origin& origin);

}  // namespace tare
