// The graph that the layout's stages hand on: every wire is cut into segments between
// neighbouring ranks. All stages think of the flow as running down.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ui/layout/graph_layout.h"

namespace tare::ui::layout {

inline constexpr uint32_t nothing = UINT32_MAX;
/// Between lanes and between pins alike, so that wires that run side by side arrive without a kink.
inline constexpr double wire_spacing = 14;

struct Vertex {
  double width = 0;
  double height = 0;
  double importance = 0;
  uint32_t rank = 0;
  /// Its place in its rank.
  uint32_t order = 0;
  /// Of its left side and its top.
  double x = 0;
  double y = 0;
  /// A point on a wire, not a box.
  bool is_lane = false;
  bool has_fixed_inputs = false;
  bool has_fixed_outputs = false;
};

struct Segment {
  uint32_t upper = 0;
  uint32_t lower = 0;
  /// From each vertex's left side. The middle, until pins are spread, unless fixed.
  double upper_offset = 0;
  double lower_offset = 0;
  uint32_t net = 0;
  /// The net's target at which it ends, or nothing if the trunk goes on.
  uint32_t target = nothing;
  bool upper_fixed = false;
  bool lower_fixed = false;
  /// Its ends are in one column, so that it runs straight down wherever pins allow.
  bool straight = false;
};

/// Lists of numbers, one for each key, in one allocation.
class Buckets {
 public:
  Buckets() = default;
  /// Puts each number below `count` into the bucket that `key` names.
  template <typename Key>
  Buckets(size_t buckets, size_t count, Key key) : starts_(buckets + 2), items_(count) {
    for (uint32_t i = 0; i < count; ++i) ++starts_[key(i) + 2];
    for (size_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    for (uint32_t i = 0; i < count; ++i) items_[starts_[key(i) + 1]++] = i;
  }

  std::span<const uint32_t> operator[](size_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> items_;
};

struct RankedGraph {
  /// The problem's boxes come first.
  std::vector<Vertex> vertices;
  /// Net by net, from the top down.
  std::vector<Segment> segments;
  /// The vertices of each rank, from left to right. The first and last hold only the border's.
  std::vector<std::vector<uint32_t>> ranks;
  /// The segments that end at each vertex, that start at it, and that start in each rank.
  Buckets above;
  Buckets below;
  Buckets leaving;

  double upper_x(const Segment& segment) const {
    return vertices[segment.upper].x + segment.upper_offset;
  }
  double lower_x(const Segment& segment) const {
    return vertices[segment.lower].x + segment.lower_offset;
  }
};

/// The stages, in order. The problem must have no cycle. Those with a Progress throw Cancelled.
RankedGraph rank_boxes(const Problem& problem, const Progress& progress);
void order_ranks(RankedGraph& graph, const Progress& progress);
void place_vertices(RankedGraph& graph, const Progress& progress);
void spread_pins(RankedGraph& graph);
/// Also decides each vertex's y. The content's top left corner becomes the origin, and wires to the
/// border end level with its top and bottom.
Drawing route_nets(RankedGraph& graph, const Problem& problem, const Progress& progress);

}  // namespace tare::ui::layout
