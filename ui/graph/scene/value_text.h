// Values in few characters, for rows and edges. Reads only tiny tensors that are in memory.
#pragma once

#include <QString>

#include "core/ir/model.h"

namespace tare::ui {

/// What the operator's schema calls an input, or else the end of the value's name.
QString input_text(const Model& model, NodeId node, size_t index);
/// "= 0.5", "= [1, -1]" or "⟨64×3×7×7⟩".
QString weight_text(const Model& model, ValueId weight);
/// "f32", "i64", "bool", or "" if it is unknown.
QString element_text(const Type& type);
/// "batch×384", with each symbol cut in the middle to `longest_symbol`, or "" if the rank is
/// unknown.
QString shape_text(const Type& type, qsizetype longest_symbol = 24);

}  // namespace tare::ui
