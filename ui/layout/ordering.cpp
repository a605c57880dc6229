// Orders each rank so that few wires cross: sweeps that sort by the neighbours' mean place, then
// swaps of neighbours, from two starting orders. The best order seen is kept.
#include <algorithm>

#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

class Orderer {
 public:
  Orderer(RankedGraph& graph, const Progress& progress)
      : graph_(graph), progress_(progress), keys_(graph.vertices.size()) {}

  void run() {
    // Effort shrinks for the rare drawing with very many long wires.
    const int sweeps = graph_.segments.size() < 20'000 ? 8 : 2;
    for (const bool from_top : {true, false}) {
      start_depth_first(from_top);
      keep_if_best();
      for (int i = 0, idle = 0; i < sweeps && idle < 3 && fewest_ > 0; ++i) {
        const bool downward = (i % 2 == 0) != from_top;
        sweep(downward);
        swap_neighbours(i % 4 >= 2);
        idle = keep_if_best() ? 0 : idle + 1;
      }
      if (fewest_ == 0) break;
    }
    graph_.ranks = std::move(best_);
    for (const std::vector<uint32_t>& rank : graph_.ranks) number(rank);
  }

 private:
  void number(const std::vector<uint32_t>& rank) {
    for (uint32_t i = 0; i < rank.size(); ++i) graph_.vertices[rank[i]].order = i;
  }

  /// A vertex's place, plus a fraction that tells fixed pins apart.
  double place(uint32_t index, double offset) const {
    const Vertex& vertex = graph_.vertices[index];
    return vertex.order + (vertex.is_lane ? 0.5 : (offset + 1) / (vertex.width + 2));
  }
  double upper_place(uint32_t segment) const {
    return place(graph_.segments[segment].upper, graph_.segments[segment].upper_offset);
  }
  double lower_place(uint32_t segment) const {
    return place(graph_.segments[segment].lower, graph_.segments[segment].lower_offset);
  }

  void start_depth_first(bool from_top) {
    for (std::vector<uint32_t>& rank : graph_.ranks) rank.clear();
    std::vector<bool> seen(graph_.vertices.size());
    std::vector<uint32_t> stack;
    const Buckets& onward = from_top ? graph_.below : graph_.above;
    const Buckets& back = from_top ? graph_.above : graph_.below;
    for (uint32_t root = 0; root < seen.size(); ++root) {
      progress_.check();
      if (back[root].empty()) stack.push_back(root);
      while (!stack.empty()) {
        const uint32_t vertex = stack.back();
        stack.pop_back();
        if (seen[vertex]) continue;
        seen[vertex] = true;
        graph_.ranks[graph_.vertices[vertex].rank].push_back(vertex);
        // Boxes are visited before lanes, which puts wires that skip ranks on the right.
        for (const bool lanes : {true, false}) {
          for (auto i = onward[vertex].rbegin(); i != onward[vertex].rend(); ++i) {
            const uint32_t next = from_top ? graph_.segments[*i].lower : graph_.segments[*i].upper;
            if (graph_.vertices[next].is_lane == lanes) stack.push_back(next);
          }
        }
      }
    }
    for (const std::vector<uint32_t>& rank : graph_.ranks) number(rank);
  }

  void sweep(bool downward) {
    const size_t count = graph_.ranks.size();
    for (size_t i = 1; i < count; ++i) {
      sort_rank(graph_.ranks[downward ? i : count - 1 - i], downward);
    }
  }

  /// Vertices with no neighbour on the fixed side stay where they are.
  void sort_rank(std::vector<uint32_t>& rank, bool by_upper) {
    if (rank.size() < 2) return;
    progress_.check();
    const Buckets& side = by_upper ? graph_.above : graph_.below;
    movable_.clear();
    for (uint32_t vertex : rank) {
      if (side[vertex].empty()) continue;
      double sum = 0;
      for (uint32_t i : side[vertex]) sum += by_upper ? upper_place(i) : lower_place(i);
      keys_[vertex] = sum / static_cast<double>(side[vertex].size());
      movable_.push_back(vertex);
    }
    std::ranges::sort(movable_, {}, [&](uint32_t vertex) {
      return std::pair{keys_[vertex], graph_.vertices[vertex].order};
    });
    auto next = movable_.begin();
    for (uint32_t& vertex : rank) {
      if (!side[vertex].empty()) vertex = *next++;
    }
    number(rank);
  }

  /// The crossings between two neighbours' wires as they stand, and if they swapped.
  std::pair<int, int> crossings_between(uint32_t left, uint32_t right) const {
    std::pair<int, int> counts;
    const auto count = [&](const Buckets& side, auto far_place) {
      if (side[left].size() * side[right].size() > 4096) return;
      for (uint32_t a : side[left]) {
        for (uint32_t b : side[right]) {
          counts.first += far_place(a) > far_place(b);
          counts.second += far_place(a) < far_place(b);
        }
      }
    };
    count(graph_.above, [&](uint32_t i) { return upper_place(i); });
    count(graph_.below, [&](uint32_t i) { return lower_place(i); });
    return counts;
  }

  /// Swapping on ties moves a crossing along two wires, to where it may cancel another.
  void swap_neighbours(bool on_ties) {
    bool improved = true;
    for (int round = 0; improved && round < 4; ++round) {
      improved = false;
      for (std::vector<uint32_t>& rank : graph_.ranks) {
        for (size_t i = 1; i < rank.size(); ++i) {
          progress_.check();
          const auto [now, swapped] = crossings_between(rank[i - 1], rank[i]);
          if (swapped > now || (swapped == now && !(on_ties && now > 0))) continue;
          improved |= swapped < now;
          std::swap(graph_.vertices[rank[i - 1]].order, graph_.vertices[rank[i]].order);
          std::swap(rank[i - 1], rank[i]);
        }
      }
    }
  }

  /// Counts inversions by insertion, which is quick because there are few.
  uint64_t crossings_below(size_t rank) {
    if (graph_.leaving[rank].size() < 2) return 0;
    ends_.clear();
    for (uint32_t i : graph_.leaving[rank]) ends_.emplace_back(upper_place(i), lower_place(i));
    std::ranges::sort(ends_);
    passed_.clear();
    uint64_t crossings = 0;
    for (const auto& [upper, lower] : ends_) {
      progress_.check();
      const auto after = std::ranges::upper_bound(passed_, lower);
      crossings += passed_.end() - after;
      passed_.insert(after, lower);
    }
    return crossings;
  }

  bool keep_if_best() {
    uint64_t crossings = 0;
    for (size_t rank = 0; rank < graph_.ranks.size(); ++rank) crossings += crossings_below(rank);
    if (crossings >= fewest_) return false;
    fewest_ = crossings;
    best_ = graph_.ranks;
    return true;
  }

  RankedGraph& graph_;
  const Progress& progress_;
  std::vector<std::vector<uint32_t>> best_;
  uint64_t fewest_ = UINT64_MAX;
  std::vector<double> keys_;
  std::vector<uint32_t> movable_;
  std::vector<std::pair<double, double>> ends_;
  std::vector<double> passed_;
};

}  // namespace

void order_ranks(RankedGraph& graph, const Progress& progress) {
  Orderer(graph, progress).run();
}

}  // namespace tare::ui::layout
