// Checks that the hand edits share.
#pragma once

#include "core/ir/editor.h"
#include "core/shapes/types.h"

namespace tare {

/// Refuses what belongs to a training graph, or is named by an annotation.
void require_editable(const Model& model, NodeId node);
void require_editable(const Model& model, ValueId value);

/// Refuses if a node has a problem in `after` and had none in `before`.
void require_no_new_problem(const Model& model, const Types& before, const Types& after);

/// Finishes an edit that may change types downstream. Refuses it if some node no longer fits its
/// inputs, and otherwise brings the declared types of outputs and inner values up to date.
Edit finish_checked(const Model& before, Editor editor, Progress& progress);

/// The type to declare for a new input or output. Refuses if too little is known.
Shared<Type> interface_type(const Model& model, const Types& types, ValueId value);

}  // namespace tare
