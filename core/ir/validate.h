// The last line of defence: checks, before a model is written, that the file will mean what the
// snapshot means.
#pragma once

#include "core/ir/model.h"

namespace tare {

/// Throws an Error unless every value is defined once and before it is read, every name leads to
/// the value that it stands for, and the use lists match the nodes.
void validate(const Model& model);

}  // namespace tare
