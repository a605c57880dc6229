// ONNX Runtime's own operators.
#pragma once

#include "core/ir/editor.h"

namespace tare {

inline constexpr const char* runtime_domain = "com.microsoft";

/// Imports it into the model, and into the function that `graph` is part of, if there is one.
void import_runtime_domain(Editor& editor, GraphId graph);

}  // namespace tare
