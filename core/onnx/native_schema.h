// libonnx's own schemas, for the other files of this folder.
#pragma once

#include <onnx/defs/schema.h>

#include "core/ir/model.h"

namespace tare {

/// Null if the operator is not known at the graph's opset. Past libonnx's last opset, this is the
/// last schema if that still fits; see newer_opsets.h.
const onnx::OpSchema* native_schema(const Model& model, GraphId graph, std::string_view domain,
                                    const std::string& op);

}  // namespace tare
