// Finds everything upstream or downstream of some nodes and values.
//
// A node that runs subgraphs is taken as a whole: whatever enters it may reach any input of its
// subgraphs, and whatever they return may reach any of its outputs. Function bodies are not
// entered.
#pragma once

#include <span>
#include <vector>

#include "core/ir/model.h"

namespace tare {

enum class Flow : uint8_t { upstream, downstream };

/// Indexed by id. Includes what the search started from.
struct Reach {
  std::vector<bool> nodes;
  std::vector<bool> values;
};

Reach find_reach(const Model& model, Flow flow, std::span<const NodeId> nodes,
                 std::span<const ValueId> values);

}  // namespace tare
