// Rearranges the layers that one graph's names give, so that they show its architecture.
#pragma once

#include "core/analysis/structure/layer_drafts.h"
#include "core/analysis/structure/plumbing.h"

namespace tare {

/// Moves what prepares masks and positions into the layer that it serves. For a picture, it also
/// groups blocks and stacks. The draft holds no bundled operator yet.
void regroup(const Model& model, const Plumbing& plumbing, LayerDetail detail, LayerDraft& draft,
             const Progress& progress);

}  // namespace tare
