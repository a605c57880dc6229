#include "app/worker/onnx_runtime.h"

#include "core/base/os/environment.h"
#include "core/base/os/shared_library.h"
#include "core/runtime/worker_backend.h"

namespace tare {
namespace {

class RuntimePayload final : public Payload {
 public:
  RuntimePayload(Ort::Value value, uint64_t bytes) : Payload(bytes), value_(std::move(value)) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    std::copy_n(static_cast<const std::byte*>(value_.GetTensorRawData()) + offset, out.size(),
                out.data());
  }

 private:
  Ort::Value value_;
};

}  // namespace

void load_onnx_runtime(const std::filesystem::path& library) {
  // Its makers' builds report to them over the network unless this is set before they start.
  set_environment("ORT_DISABLE_TELEMETRY", "1");
  const OrtApiBase* base = nullptr;
  try {
    base = reinterpret_cast<decltype(&OrtGetApiBase)>(load_function(library, "OrtGetApiBase"))();
  } catch (const Error& error) {
    if (tell_of_no_memory(error.what())) throw BackendExhausted("the worker ran out of memory");
    fail<BackendMissing>("cannot load ONNX Runtime: {}", error.what());
  }
  const OrtApi* api = base->GetApi(runtime_api_version);
  if (api == nullptr) {
    fail<BackendMissing>("{} is ONNX Runtime {}, and Tare needs 1.{} or later", library.string(),
                         base->GetVersionString(), runtime_api_version);
  }
  Ort::InitApi(api);
}

Ort::Value to_runtime(const Tensor& tensor) {
  Ort::AllocatorWithDefaultOptions allocator;
  Ort::Value value = Ort::Value::CreateTensor(allocator, tensor.dims.data(), tensor.dims.size(),
                                              static_cast<ONNXTensorElementDataType>(tensor.type));
  copy_to_runtime(tensor, value.GetUnowned());
  return value;
}

void copy_to_runtime(const Tensor& tensor, Ort::UnownedValue value) {
  if (tensor.type == ElementType::string) {
    size_t index = 0;
    for (const std::string& item : string_items(tensor))
      value.FillStringTensorElement(item.c_str(), index++);
  } else if (tensor.bytes() > 0) {
    tensor.data->read(0,
                      {static_cast<std::byte*>(value.GetTensorMutableRawData()), tensor.bytes()});
  }
}

TensorPtr copy_from_runtime(Ort::ConstValue tensor) {
  const Ort::TensorTypeAndShapeInfo info = tensor.GetTensorTypeAndShapeInfo();
  const auto type = static_cast<ElementType>(info.GetElementType());
  if (type == ElementType::string) {
    std::vector<std::string> items(info.GetElementCount());
    for (size_t i = 0; i < items.size(); ++i) items[i] = tensor.GetStringTensorElement(i);
    return make_string_tensor(info.GetShape(), items);
  }
  std::string bytes(static_cast<const char*>(tensor.GetTensorRawData()),
                    packed_bytes(type, info.GetElementCount()));
  // The bits after the last of an odd number of packed elements are not initialized.
  if (const size_t used = info.GetElementCount() * bit_width(type) % 8)
    bytes.back() = static_cast<char>(bytes.back() & ((1 << used) - 1));
  return make_tensor(type, info.GetShape(), memory_payload(std::move(bytes)));
}

void collect(const std::string& name, Ort::Value value, NamedArrays& arrays) {
  if (value == nullptr || !value.HasValue()) return;
  if (!value.IsTensor()) {
    const Ort::AllocatorWithDefaultOptions allocator;
    for (size_t i = 0; i < value.GetCount(); ++i)
      collect(fmt::format("{}[{}]", name, i), value.GetValue(static_cast<int>(i), allocator),
              arrays);
    return;
  }
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  const auto type = static_cast<ElementType>(info.GetElementType());
  if (bit_width(type) < 8) {
    arrays.emplace_back(name, copy_from_runtime(value.GetConst()));
    return;
  }
  const uint64_t bytes = packed_bytes(type, info.GetElementCount());
  arrays.emplace_back(name, make_tensor(type, info.GetShape(),
                                        std::make_shared<RuntimePayload>(std::move(value), bytes)));
}

}  // namespace tare
