// NumPy's .npz format: a zip archive of .npy files, compressed or not.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/tensor/tensor.h"

namespace tare {

using NamedArrays = std::vector<std::pair<std::string, TensorPtr>>;

NamedArrays parse_npz(const PayloadPtr& bytes);
/// Reads an .npz file, or an .npy file as one array named as the file. Errors name the file.
NamedArrays read_arrays(const std::filesystem::path& path);

}  // namespace tare
