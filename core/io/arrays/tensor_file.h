// A file that holds one TensorProto, as input_0.pb in ONNX's test data does.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

/// The tensor has the name that the file gives it, if any. Throws an Error that names the file.
TensorPtr read_tensor_file(const std::filesystem::path& path, Progress& progress);

}  // namespace tare
