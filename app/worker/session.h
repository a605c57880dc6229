#pragma once

#include "core/runtime/backend.h"

namespace tare {

/// Throws LoadRejected or ModelRejected with ONNX Runtime's reason, or BackendExhausted.
RunResult run_with_onnx_runtime(const RunRequest& request);

}  // namespace tare
