// Declared shapes go stale: a model exported with a batch of 1 has its inputs opened by hand, and
// its other declarations still say 1. ONNX Runtime's optimizer believes them, and turns a Shape
// node that reads such a value into a constant. So a rewrite must not bring a declaration to
// readers that did not see it before.
#pragma once

#include "core/rewrite/pass.h"
#include "core/shapes/facts.h"

namespace tare {

/// `from` and `to` are equal values. Whether the readers of `from`, other than `leaving`, can read
/// `to` instead without seeing a declared shape that is new to them and cannot be proved.
bool is_declaration_harmless(const PassContext& context, ValueId from, ValueId to, NodeId leaving);

/// Whether a value's declared shape may be dropped: that of an input or an output may not.
bool may_forget_shape(const Model& model, ValueId value);

/// Drops the declared shapes of inner values that inference can follow but not confirm. A simpler
/// graph lets a runtime carry them further than before.
void forget_doubtful_shapes(Editor& editor, const Facts& proved, Progress& progress);

inline constexpr const char* doubtful_shape_reason =
    "a declared shape that cannot be proved would reach other nodes, and runtimes believe it";

}  // namespace tare
