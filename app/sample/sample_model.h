#pragma once

#include "core/ir/model.h"

namespace tare {

/// A two-layer text decoder with seeded weights, exported the way merged decoders are: with and
/// without a cache as the branches of an If, each with its own copy of the weights and of the tied
/// output head, and with a pooler that no output uses.
Snapshot sample_model();

}  // namespace tare
