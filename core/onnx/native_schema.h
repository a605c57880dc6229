// libonnx's own schemas, for the other files of this folder.
#pragma once

#include <onnx/defs/schema.h>

#include "core/ir/model.h"

namespace tare {

/// Null if libonnx does not know the operator at the graph's opset, or does not know that opset.
const onnx::OpSchema* native_schema(const Model& model, GraphId graph, std::string_view domain,
                                    const std::string& op);

}  // namespace tare
