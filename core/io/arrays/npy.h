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

/// The bytes of a file, one part after the other.
struct NpyParts {
  std::string header;
  PayloadPtr elements;
};

/// Types that NumPy lacks are widened, exactly, to float32, int8 or uint8. Strings are Unicode, or
/// bytes if one of them is not UTF-8.
NpyParts encode_npy(const TensorPtr& tensor);
/// Writes that atomically.
void write_npy(const TensorPtr& tensor, const std::filesystem::path& path, Progress& progress);

}  // namespace tare
