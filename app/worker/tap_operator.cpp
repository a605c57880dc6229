#include "app/worker/tap_operator.h"

#include "core/runtime/taps.h"

namespace tare {

TapKernel::TapKernel(TapState& state, Ort::ConstKernelInfo info)
    : state_(state),
      index_(info.GetAttribute<int64_t>(tap_index)),
      keeps_values_(info.GetAttribute<int64_t>(tap_keeps_values) != 0) {}

void TapKernel::Compute(OrtKernelContext* context) {
  const Ort::KernelContext node(context);
  const TensorPtr next = pass_through_tap(
      copy_from_runtime(node.GetInput(0)),
      index_ < state_.imposed.size() ? state_.imposed[index_] : std::span<const TensorPtr>(),
      keeps_values_, state_.results.at(index_));
  copy_to_runtime(*next, node.GetOutput(0, next->dims));
}

const char* TapOperator::GetName() {
  return tap_operator;
}

}  // namespace tare
