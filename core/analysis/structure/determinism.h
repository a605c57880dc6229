// Whether a node always gives the same outputs for the same inputs.
#pragma once

#include <string_view>

#include "core/ir/model.h"

namespace tare {

/// Why a node may give different outputs for the same inputs, or "" if it cannot. Such a node must
/// never be merged with another or folded.
std::string_view why_unrepeatable(const Model& model, NodeId id);

}  // namespace tare
