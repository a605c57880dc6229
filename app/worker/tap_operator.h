// The operator behind taps; see core/runtime/taps.h.
#pragma once

#include "app/worker/onnx_runtime.h"

namespace tare {

/// What the taps of a session read and write during one run. Nodes run one at a time.
struct TapState {
  std::span<const std::vector<TensorPtr>> imposed;
  std::vector<TapResult> results;
};

class TapKernel {
 public:
  TapKernel(TapState& state, Ort::ConstKernelInfo info);
  // NOLINTNEXTLINE(readability-identifier-naming): the runtime's name
  void Compute(OrtKernelContext* context);

 private:
  TapState& state_;
  size_t index_;
  bool keeps_values_;
};

// NOLINTBEGIN(readability-identifier-naming): the runtime's names
class TapOperator : public Ort::CustomOpBase<TapOperator, TapKernel> {
 public:
  explicit TapOperator(TapState& state) : state_(state) { version = runtime_api_version; }

  void* CreateKernel(const OrtApi& /*api*/, const OrtKernelInfo* info) const {
    return new TapKernel(state_, Ort::ConstKernelInfo(info));
  }
  static const char* GetName();
  static size_t GetInputTypeCount() { return 1; }
  static size_t GetOutputTypeCount() { return 1; }
  // Any type. The output then gets the input's.
  static ONNXTensorElementDataType GetInputType(size_t /*index*/) {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  }
  static ONNXTensorElementDataType GetOutputType(size_t index) { return GetInputType(index); }

 private:
  TapState& state_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace tare
