// Gives each box a rank that keeps wires short, and cuts the nets into segments.
#include <algorithm>
#include <cmath>

#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

/// A net with more targets is a trunk that passes by anyway, so it pulls none of them up.
constexpr size_t pulling_fan_out = 8;

class Ranker {
 public:
  explicit Ranker(const Problem& problem)
      : count_(problem.boxes.size()), pull_(count_), wired_(count_), ranks_(count_, 1) {
    for (const Net& net : problem.nets) add(net);
    from_ = Buckets(count_, arcs_.size(), [&](uint32_t i) { return arcs_[i].first; });
    to_ = Buckets(count_, arcs_.size(), [&](uint32_t i) { return arcs_[i].second; });
  }

  /// From 1 on, with none skipped.
  std::vector<uint32_t> rank() {
    const std::vector<uint32_t> order = sorted();
    for (uint32_t box : order) ranks_[box] = earliest(box);
    for (auto box = order.rbegin(); box != order.rend(); ++box) ranks_[*box] = latest(*box);
    for (uint32_t box : order) {
      if (pull_[box] >= 0) ranks_[box] = earliest(box);
    }
    stack_loose_boxes();
    close_gaps();
    return std::move(ranks_);
  }

 private:
  void add(const Net& net) {
    if (net.targets.empty()) return;
    if (net.source.box != border) {
      --pull_[net.source.box];
      wired_[net.source.box] = true;
    }
    for (const Pin& target : net.targets) {
      if (target.box == border) continue;
      wired_[target.box] = true;
      if (net.targets.size() <= pulling_fan_out) ++pull_[target.box];
      if (net.source.box != border) arcs_.emplace_back(net.source.box, target.box);
    }
  }

  std::vector<uint32_t> sorted() const {
    std::vector<uint32_t> order;
    std::vector<size_t> waiting(count_);
    for (uint32_t box = 0; box < count_; ++box) {
      waiting[box] = to_[box].size();
      if (waiting[box] == 0) order.push_back(box);
    }
    for (size_t i = 0; i < order.size(); ++i) {
      for (uint32_t arc : from_[order[i]]) {
        if (--waiting[arcs_[arc].second] == 0) order.push_back(arcs_[arc].second);
      }
    }
    return order;
  }

  uint32_t earliest(uint32_t box) const {
    uint32_t rank = 1;
    for (uint32_t arc : to_[box]) rank = std::max(rank, ranks_[arcs_[arc].first] + 1);
    return rank;
  }

  uint32_t latest(uint32_t box) const {
    uint32_t rank = from_[box].empty() ? ranks_[box] : UINT32_MAX;
    for (uint32_t arc : from_[box]) rank = std::min(rank, ranks_[arcs_[arc].second] - 1);
    return rank;
  }

  /// Boxes without wires form a grid, not one long row.
  void stack_loose_boxes() {
    const auto loose = static_cast<double>(std::count(wired_.begin(), wired_.end(), false));
    const auto columns = std::max(3U, static_cast<uint32_t>(std::sqrt(loose)));
    uint32_t placed = 0;
    for (uint32_t box = 0; box < count_; ++box) {
      if (!wired_[box]) ranks_[box] = 1 + placed++ / columns;
    }
  }

  void close_gaps() {
    std::vector<uint32_t> renumbered(count_ + 2);
    for (uint32_t rank : ranks_) renumbered[rank] = 1;
    for (size_t i = 1; i < renumbered.size(); ++i) renumbered[i] += renumbered[i - 1];
    for (uint32_t& rank : ranks_) rank = renumbered[rank];
  }

  size_t count_;
  std::vector<std::pair<uint32_t, uint32_t>> arcs_;
  Buckets from_;
  Buckets to_;
  /// How many more nets get shorter than longer when the box moves up.
  std::vector<int> pull_;
  std::vector<bool> wired_;
  std::vector<uint32_t> ranks_;
};

uint32_t add_lane(RankedGraph& graph, uint32_t rank) {
  graph.vertices.push_back({.rank = rank, .is_lane = true});
  return static_cast<uint32_t>(graph.vertices.size() - 1);
}

void add_segment(RankedGraph& graph, const Pin& upper, const Pin& lower, uint32_t net,
                 uint32_t target) {
  Vertex& from = graph.vertices[upper.box];
  Vertex& to = graph.vertices[lower.box];
  from.has_fixed_outputs |= upper.offset.has_value();
  to.has_fixed_inputs |= lower.offset.has_value();
  graph.segments.push_back({upper.box, lower.box, upper.offset.value_or(std::floor(from.width / 2)),
                            lower.offset.value_or(std::floor(to.width / 2)), net, target,
                            upper.offset.has_value(), lower.offset.has_value()});
}

/// One trunk runs down to the last target, and each other target branches off just above itself.
void cut_net(RankedGraph& graph, const Net& net, uint32_t index) {
  if (net.targets.empty()) return;
  const auto last_rank = static_cast<uint32_t>(graph.ranks.size() - 1);
  std::vector<std::pair<uint32_t, uint32_t>> stops;
  for (uint32_t i = 0; i < net.targets.size(); ++i) {
    const uint32_t box = net.targets[i].box;
    stops.emplace_back(box == border ? last_rank : graph.vertices[box].rank, i);
  }
  std::ranges::sort(stops);

  Pin trunk = net.source.box == border ? Pin{add_lane(graph, 0)} : net.source;
  for (const auto& [rank, target] : stops) {
    while (graph.vertices[trunk.box].rank + 1 < rank) {
      const Pin next{add_lane(graph, graph.vertices[trunk.box].rank + 1)};
      add_segment(graph, trunk, next, index, nothing);
      trunk = next;
    }
    const Pin& pin = net.targets[target];
    add_segment(graph, trunk, pin.box == border ? Pin{add_lane(graph, rank)} : pin, index, target);
  }
}

}  // namespace

RankedGraph rank_boxes(const Problem& problem, const Progress& progress) {
  RankedGraph graph;
  const std::vector<uint32_t> ranks = Ranker(problem).rank();
  for (size_t i = 0; i < ranks.size(); ++i) {
    const Box& box = problem.boxes[i];
    graph.vertices.push_back({box.width, box.height, box.importance, ranks[i]});
  }
  graph.ranks.resize((ranks.empty() ? 0 : std::ranges::max(ranks)) + 2);
  for (uint32_t i = 0; i < problem.nets.size(); ++i) {
    progress.check();
    cut_net(graph, problem.nets[i], i);
  }

  const std::vector<Segment>& segments = graph.segments;
  const size_t count = graph.vertices.size();
  graph.above = Buckets(count, segments.size(), [&](uint32_t i) { return segments[i].lower; });
  graph.below = Buckets(count, segments.size(), [&](uint32_t i) { return segments[i].upper; });
  graph.leaving = Buckets(graph.ranks.size(), segments.size(),
                          [&](uint32_t i) { return graph.vertices[segments[i].upper].rank; });
  return graph;
}

}  // namespace tare::ui::layout
