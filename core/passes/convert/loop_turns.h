// Works out how often a Loop runs, by following its counters and conditions turn by turn.
#pragma once

#include <optional>

#include "core/shapes/node_view.h"

namespace tare {

/// Nothing if that depends on the inputs. It stops counting at `most` + 1. The body must have the
/// inputs and outputs that the node calls for.
std::optional<int64_t> count_turns(const Model& model, const NodeView& loop, GraphId body,
                                   int64_t most);

}  // namespace tare
