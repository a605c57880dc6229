// Finds the types to declare for the values at which a part is cut out. Inference does not know
// them behind an operator of another domain, or where the data decides the rank.
#pragma once

#include <vector>

#include "core/ir/editor.h"
#include "core/shapes/types.h"

namespace tare {

/// What is inferred or declared of a value, and else what its readers' results show.
Type evident_type(const Model& model, const Types& types, ValueId value);

/// Whether ONNX's checker takes this for an input or an output: a tensor needs a rank.
bool is_complete_port(const Type& type);

/// Completes the outputs' types with what a run on generated inputs shows, and returns them. They
/// stay as they are if the model does not run.
std::vector<Type> observed_output_types(const Snapshot& model, Progress& progress);

}  // namespace tare
