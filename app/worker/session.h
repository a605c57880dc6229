#pragma once

#include "core/runtime/backend.h"

namespace tare {

/// Throws ModelRejected with ONNX Runtime's reason.
RunResult run_with_onnx_runtime(const RunRequest& request);

}  // namespace tare
