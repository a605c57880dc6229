// NumPy's .npy format.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

/// Parses an array. Its elements stay where they are unless their order or byte order must change.
TensorPtr parse_npy(const PayloadPtr& bytes);
/// Throws an Error that names the file.
TensorPtr read_npy(const std::filesystem::path& path);

/// Writes atomically. Types that NumPy lacks are widened, exactly, to float32, int8 or uint8.
void write_npy(const TensorPtr& tensor, const std::filesystem::path& path, Progress& progress);

}  // namespace tare
