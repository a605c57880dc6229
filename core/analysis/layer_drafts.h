// The shape of the layer tree, before it is numbered and before weights are placed in it.
#pragma once

#include <memory>
#include <vector>

#include "core/analysis/layers.h"

namespace tare {

struct LayerDraft {
  /// An operator or a layer.
  struct Member {
    NodeId node;
    std::unique_ptr<LayerDraft> layer;
    /// Where its first operator comes among those of its graph.
    uint32_t position = 0;
  };

  Layer layer;
  /// In order of position.
  std::vector<Member> members;
};

/// Holds every node except those that only store a weight.
LayerDraft draft_layers(const Model& model);

}  // namespace tare
