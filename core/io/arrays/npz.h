// NumPy's .npz format: a zip archive of .npy files, compressed or not.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

using NamedArrays = std::vector<std::pair<std::string, TensorPtr>>;

/// Null if there is none.
TensorPtr array_named(const NamedArrays& arrays, std::string_view name);

/// Checks every checksum. Large arrays that are not compressed stay where they are.
NamedArrays parse_npz(const PayloadPtr& bytes);
/// Reads an .npz file, or an .npy file as one array named as the file. Errors name the file.
NamedArrays read_arrays(const std::filesystem::path& path);

/// Streams the arrays, as encode_npy() gives them, into a file that appears whole or not at all.
void write_npz(const NamedArrays& arrays, const std::filesystem::path& file, Progress& progress);

}  // namespace tare
