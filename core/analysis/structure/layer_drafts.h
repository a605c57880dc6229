// The first step in building Layers: a tree of plain structs that is easy to regroup. layers.cpp
// then numbers it and places the weights.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/analysis/structure/layers.h"

namespace tare {

struct LayerDraft {
  /// An operator or a layer.
  struct Member {
    NodeId node;
    std::unique_ptr<LayerDraft> layer;
    /// Where its first working operator comes among the operators of its graph. A block or a stack
    /// has the position of its last member.
    uint32_t position = 0;
    /// For an operator that is all the work of a module, that module's name.
    std::string module;
  };

  Layer layer;
  /// In order of position.
  std::vector<Member> members;
};

/// Mixes two numbers into a Layer::key.
uint64_t layer_key(uint64_t outer, uint64_t inner);
/// `identity` tells it from the other layers of its kind, in every snapshot.
std::unique_ptr<LayerDraft> new_draft(Layer::Kind kind, std::string name, GraphId graph,
                                      uint64_t identity);
/// False for an operator.
bool is_kind(const LayerDraft::Member& member, Layer::Kind kind);

/// Restores the order of position.
void sort_members(LayerDraft& draft);

/// Holds every node except those that only store a weight.
LayerDraft draft_layers(const Model& model, const Plumbing& plumbing, LayerDetail detail,
                        const Progress& progress);

}  // namespace tare
