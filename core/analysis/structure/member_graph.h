// The direct members of one layer and the data that flows between them, for grouping them into
// blocks. Plumbing is left out, and a pair counts as the value that it carries.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/analysis/structure/layer_drafts.h"
#include "core/analysis/structure/plumbing.h"

namespace tare {

class MemberGraph {
 public:
  struct Vertex {
    /// Empty for the entry, and once it is merged into another.
    LayerDraft::Member member;
    /// Sorted. A member that prepares is among nobody's sources, and merge() does not update its
    /// readers.
    std::vector<uint32_t> sources;
    std::vector<uint32_t> readers;

    size_t operators = 0;
    /// How many of its operators multiply by a weight, and a hash of those weights' sizes.
    size_t products = 0;
    uint64_t product_sizes = 0;
    /// Their operator, if they all have the same.
    std::string_view product_type;
    /// How deep the blocks in it are nested.
    int nesting = 0;
    bool attends = false;
    /// All its operators only prepare masks or positions.
    bool prepares = false;

    bool is_present() const { return member.node || member.layer; }
  };

  /// Stands for the first value that flows into the layer.
  static constexpr uint32_t entry = 0;

  /// Takes the draft's members, until finish() gives them back.
  MemberGraph(const Model& model, const Plumbing& plumbing, LayerDraft& draft,
              const Progress& progress);
  void finish();

  uint32_t size() const { return static_cast<uint32_t>(vertices_.size()); }
  Vertex& operator[](uint32_t index) { return vertices_[index]; }
  /// The operator that the vertex is, or null.
  const Node* loose(uint32_t index) const;
  /// The vertices that are present and do more than prepare, in running order.
  std::vector<uint32_t> working() const;
  Layer& layer() { return draft_.layer; }

  /// Puts the parts into a new layer, which takes the place of the last. Returns that place.
  uint32_t merge(std::vector<uint32_t> parts, Layer::Kind kind, const std::string& name);
  /// The same for a block that is called "`name` 1", "`name` 2" and so on. Its type counts its
  /// products, as in "12 Conv".
  uint32_t merge_numbered(std::vector<uint32_t> parts, const std::string& name);

 private:
  const Model& model_;
  LayerDraft& draft_;
  std::vector<Vertex> vertices_;
  /// How many new layers have had each name.
  std::unordered_map<std::string, uint64_t> names_;
};

}  // namespace tare
