// The names of data files. A save may replace or remove only the files that these names mark as the
// model's own. For m.onnx they are:
//
//   m.onnx.data                    a single file
//   m_1.onnx.data, ...             numbered parts
//   m.onnx_data, m.onnx_data_1     the chunks that Transformers.js expects
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace tare {

/// NAME.onnx.data.
std::string data_file_name(const std::filesystem::path& model);
/// NAME.onnx_data, NAME.onnx_data_1 and so on: the "chunks" that Transformers.js fetches by name.
std::string chunk_name(const std::filesystem::path& model, size_t chunk);
/// Which chunk a data file of `origin` is, if it is named as one. Its model may have been renamed.
std::optional<size_t> chunk_number(const Origin& origin, const DataFile& data);
/// How many chunks the model has, with empty ones that it does not read; 0 if it has none.
size_t chunk_count(const Origin& origin);
/// NAME_<part>.onnx.data.
std::string part_name(const std::filesystem::path& model, size_t part);
/// shared.data or shared_<part>.data; for the second set in a folder, shared-2.data and so on.
std::string shared_data_name(size_t set, std::optional<size_t> part);
/// The name that a data file has for a moment while it replaces another.
std::string interim_name(std::string_view data_name, int attempt);

/// NAME.onnx.data, NAME_<n>.onnx.data, a chunk's name, or an interim name of one of those.
bool is_own_data_name(const std::filesystem::path& model, std::string_view name);
/// One that shared_data_name() gives, or an interim name of one.
bool is_shared_data_name(std::string_view name);
bool is_interim_name(std::string_view name);
/// Whether its data files are the numbered parts of one model, which may have been renamed since.
bool has_numbered_parts(const Origin& origin);

}  // namespace tare
