// Resolves clashes of names after an edit. Edits work on ids, so two values may have one name for a
// while; but a file refers to values by name, so each must be unique in every scope that sees it.
#pragma once

#include <span>
#include <vector>

#include "core/ir/model_builder.h"

namespace tare {

/// Renames values until none of `exposed` shares its name with another value of its own graph, of
/// an enclosing graph or of a nested one. The model's inputs and outputs keep their names.
void settle_value_names(ModelBuilder& builder, std::span<const ValueId> exposed);

/// Renames those of `added` that share a name with another node of their graph, which ONNX
/// Runtime refuses.
void settle_node_names(ModelBuilder& builder, std::span<const NodeId> added);

}  // namespace tare
