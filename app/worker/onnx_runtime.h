// ONNX Runtime, loaded at run time through its C API, so that it may be the user's own.
#pragma once

#include <filesystem>

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include "core/runtime/backend.h"

namespace tare {

/// That of ONNX Runtime 1.21, the first that takes a folder for the weights of a model in memory.
inline constexpr uint32_t runtime_api_version = 21;

/// Must come before any other use. Throws BackendMissing, or BackendExhausted.
void load_onnx_runtime(const std::filesystem::path& library);

Ort::Value to_runtime(const Tensor& tensor);
/// Into a value of its type and shape.
void copy_to_runtime(const Tensor& tensor, Ort::UnownedValue value);
TensorPtr copy_from_runtime(Ort::ConstValue tensor);
/// Adds a tensor, or all that a sequence, a map or an optional holds. Numbers are not copied.
void collect(const std::string& name, Ort::Value value, NamedArrays& arrays);

}  // namespace tare
