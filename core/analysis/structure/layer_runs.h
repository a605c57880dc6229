// Splits a layer with too many direct members into "runs" of consecutive members, so that each
// layer is small enough to lay out and to read. A model without any scopes gets its layers this
// way.
#pragma once

#include <vector>

#include "core/analysis/structure/layer_drafts.h"

namespace tare {

/// Cuts the crowded layers of one graph into runs, where the fewest values cross. `nodes` are the
/// operators to which the members' positions refer.
void cut_into_runs(const Model& model, const std::vector<NodeId>& nodes, LayerDraft& draft);

}  // namespace tare
