// The last line of defence: checks, before a model is written, that the file will mean what the
// snapshot means.
#pragma once

#include "core/ir/model.h"

namespace tare {

/// Throws an Error unless every value is defined once and before it is read, every name leads to
/// the value that it stands for, and the use lists match the nodes.
void validate(const Model& model);

/// Whether the subgraphs of every search operator capture the same values.
bool captures_are_equal(const Model& model);

}  // namespace tare
