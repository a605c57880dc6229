// Tells ONNX models from other files, by extension or by their first bytes.
#pragma once

#include <filesystem>
#include <string_view>

namespace tare {

/// In any letter case.
bool has_onnx_extension(const std::filesystem::path& path);

/// The format that programs expect of a file with this extension, such as "a NumPy file"; "" if it
/// may as well hold an ONNX model.
std::string_view format_named_by(const std::filesystem::path& path);

/// Whether the file begins as an ONNX model does, whatever its name. It may still be cut off or
/// damaged. Follows links, reads little, and is false for what cannot be opened.
bool holds_model(const std::filesystem::path& path);

}  // namespace tare
