// Decides each vertex's x. Between each two ranks, the most valuable set of segments that do not
// cross is made straight. That ties vertices into rigid columns, which are packed around the main
// chain and then eased towards what they are wired to.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

double clearance(const Vertex& left, const Vertex& right) {
  if (left.is_lane && right.is_lane) return wire_spacing;
  return left.is_lane || right.is_lane ? 20 : 24;
}

/// Whether it enters a box in line with a fixed pin on the far side, as that box's own chain does.
bool leads_through(const RankedGraph& graph, const Segment& segment) {
  const std::span<const uint32_t> onward = graph.below[segment.lower];
  return segment.lower_fixed && std::ranges::any_of(onward, [&](uint32_t i) {
           return graph.segments[i].upper_offset == segment.lower_offset;
         });
}

/// For each vertex, the greatest importance that a path down to it collects.
std::vector<double> path_importance(const RankedGraph& graph, std::vector<bool>& on_main_chain) {
  const size_t count = graph.vertices.size();
  std::vector<double> before(count);
  std::vector<uint32_t> via(count, nothing);
  uint32_t end = nothing;
  for (const std::vector<uint32_t>& rank : graph.ranks) {
    for (uint32_t vertex : rank) {
      for (uint32_t i : graph.above[vertex]) {
        const Segment& segment = graph.segments[i];
        const double collected = before[segment.upper] + (leads_through(graph, segment) ? 0.5 : 0);
        if (via[vertex] != nothing && collected <= before[vertex]) continue;
        before[vertex] = collected;
        via[vertex] = i;
      }
      before[vertex] += graph.vertices[vertex].importance;
      if (end == nothing || before[vertex] >= before[end]) end = vertex;
    }
  }
  for (; end != nothing && via[end] != nothing; end = graph.segments[via[end]].upper) {
    on_main_chain[via[end]] = true;
  }
  return before;
}

/// Chooses the straight segments.
class Straightener {
 public:
  explicit Straightener(RankedGraph& graph)
      : graph_(graph), main_(graph.segments.size()), collected_(path_importance(graph, main_)) {}

  /// Returns a vertex of the main chain.
  uint32_t run(const Progress& progress) {
    for (size_t rank = 0; rank + 1 < graph_.ranks.size(); ++rank) {
      progress.check();
      choose_below(rank);
    }
    const auto chain = std::find(main_.begin(), main_.end(), true);
    return chain == main_.end() ? 0 : graph_.segments[chain - main_.begin()].upper;
  }

 private:
  struct Choice {
    double worth = 0;
    uint32_t last = nothing;
  };

  double worth(uint32_t index) const {
    const Segment& segment = graph_.segments[index];
    const Vertex& upper = graph_.vertices[segment.upper];
    const Vertex& lower = graph_.vertices[segment.lower];
    // The middle of such a box may be taken by a fixed pin.
    if (upper.has_fixed_outputs && !segment.upper_fixed) return 0;
    if (lower.has_fixed_inputs && !segment.lower_fixed) return 0;
    if (main_[index]) return 1e6;
    if (upper.is_lane && lower.is_lane) return 100;
    const bool only_way =
        graph_.below[segment.upper].size() == 1 && graph_.above[segment.lower].size() == 1;
    const double weight = collected_[segment.upper] + lower.importance;
    return (only_way ? 20 : 8) + 4 * weight / (weight + 4);
  }

  /// The heaviest increasing subsequence, with a Fenwick tree of the best choice so far.
  void choose_below(size_t rank) {
    candidates_.assign(graph_.leaving[rank].begin(), graph_.leaving[rank].end());
    const auto upper = [&](uint32_t i) { return graph_.vertices[graph_.segments[i].upper].order; };
    const auto lower = [&](uint32_t i) { return graph_.vertices[graph_.segments[i].lower].order; };
    std::ranges::sort(candidates_, {},
                      [&](uint32_t i) { return std::tuple{upper(i), ~lower(i), i}; });
    tree_.assign(graph_.ranks[rank + 1].size() + 1, {});
    previous_.assign(candidates_.size(), nothing);
    for (uint32_t k = 0; k < candidates_.size(); ++k) {
      const double gain = worth(candidates_[k]);
      if (gain == 0) continue;
      const Choice left = best_before(lower(candidates_[k]));
      previous_[k] = left.last;
      for (size_t i = lower(candidates_[k]) + 1; i < tree_.size(); i += i & -i) {
        if (left.worth + gain > tree_[i].worth) tree_[i] = {left.worth + gain, k};
      }
    }
    for (uint32_t k = best_before(tree_.size() - 1).last; k != nothing; k = previous_[k]) {
      graph_.segments[candidates_[k]].straight = true;
    }
  }

  Choice best_before(size_t order) const {
    Choice best;
    for (size_t i = order; i > 0; i -= i & -i) {
      if (tree_[i].worth > best.worth) best = tree_[i];
    }
    return best;
  }

  RankedGraph& graph_;
  std::vector<bool> main_;
  std::vector<double> collected_;
  std::vector<uint32_t> candidates_;
  std::vector<uint32_t> previous_;
  std::vector<Choice> tree_;
};

class ColumnPlacer {
 public:
  explicit ColumnPlacer(RankedGraph& graph) : graph_(graph), column_(graph.vertices.size()) {
    form_columns();
    relate_columns();
    sort_columns();
  }

  void place(uint32_t main_vertex, const Progress& progress) {
    pack_around(column_[main_vertex]);
    for (int round = 0; round < 24; ++round) {
      progress.check();
      bool moved = false;
      for (size_t i = 0; i < sorted_.size(); ++i) {
        moved |= ease(sorted_[round % 2 == 0 ? i : sorted_.size() - 1 - i]);
      }
      if (!moved) break;
    }
    for (size_t i = 0; i < column_.size(); ++i) graph_.vertices[i].x += x_[column_[i]];
  }

 private:
  /// The second column should be, or must at least be, this far to the right of the first.
  struct Relation {
    uint32_t first;
    uint32_t second;
    double distance;
  };

  struct Relations {
    std::vector<Relation> all;
    Buckets by_first;
    Buckets by_second;

    void index(size_t columns) {
      by_first = Buckets(columns, all.size(), [&](uint32_t i) { return all[i].first; });
      by_second = Buckets(columns, all.size(), [&](uint32_t i) { return all[i].second; });
    }
  };

  /// Until the end, a vertex's x is relative to its column. Each is entered on the column's axis,
  /// even below a box that is left off that axis: a row of such boxes must not drift sideways.
  void form_columns() {
    std::vector<std::optional<double>> axes;
    for (const std::vector<uint32_t>& rank : graph_.ranks) {
      for (uint32_t vertex : rank) {
        const auto above = graph_.above[vertex];
        const auto straight =
            std::ranges::find_if(above, [&](uint32_t i) { return graph_.segments[i].straight; });
        if (straight == above.end()) {
          column_[vertex] = static_cast<uint32_t>(x_.size());
          x_.push_back(0);
          axes.emplace_back();
        } else {
          const Segment& segment = graph_.segments[*straight];
          column_[vertex] = column_[segment.upper];
          std::optional<double>& axis = axes[column_[vertex]];
          if (!axis) axis = graph_.upper_x(segment);
          graph_.vertices[vertex].x = *axis - segment.lower_offset;
        }
      }
    }
  }

  void relate_columns() {
    for (const std::vector<uint32_t>& rank : graph_.ranks) {
      for (size_t i = 1; i < rank.size(); ++i) {
        const Vertex& left = graph_.vertices[rank[i - 1]];
        const Vertex& right = graph_.vertices[rank[i]];
        limits_.all.push_back({column_[rank[i - 1]], column_[rank[i]],
                               left.x + left.width + clearance(left, right) - right.x});
      }
    }
    for (const Segment& segment : graph_.segments) {
      if (column_[segment.upper] == column_[segment.lower]) continue;
      wishes_.all.push_back({column_[segment.upper], column_[segment.lower],
                             graph_.upper_x(segment) - graph_.lower_x(segment)});
    }
    limits_.index(x_.size());
    wishes_.index(x_.size());
  }

  /// Straight segments do not cross, so "is left of" has no cycle.
  void sort_columns() {
    std::vector<size_t> waiting(x_.size());
    for (uint32_t column = 0; column < x_.size(); ++column) {
      waiting[column] = limits_.by_second[column].size();
      if (waiting[column] == 0) sorted_.push_back(column);
    }
    for (size_t k = 0; k < sorted_.size(); ++k) {
      for (uint32_t i : limits_.by_first[sorted_[k]]) {
        if (--waiting[limits_.all[i].second] == 0) sorted_.push_back(limits_.all[i].second);
      }
    }
  }

  double leftmost(uint32_t column) const {
    double x = -HUGE_VAL;
    for (uint32_t i : limits_.by_second[column]) {
      x = std::max(x, x_[limits_.all[i].first] + limits_.all[i].distance);
    }
    return x;
  }

  double rightmost(uint32_t column) const {
    double x = HUGE_VAL;
    for (uint32_t i : limits_.by_first[column]) {
      x = std::min(x, x_[limits_.all[i].second] - limits_.all[i].distance);
    }
    return x;
  }

  void pack_around(uint32_t main_column) {
    std::vector<bool> stays(x_.size());
    stays[main_column] = true;
    for (uint32_t column : sorted_) {
      if (!limits_.by_second[column].empty()) x_[column] = leftmost(column);
      for (uint32_t i : limits_.by_second[column]) {
        if (stays[limits_.all[i].first]) stays[column] = true;
      }
    }
    for (auto column = sorted_.rbegin(); column != sorted_.rend(); ++column) {
      if (!stays[*column] && !limits_.by_first[*column].empty()) x_[*column] = rightmost(*column);
    }
  }

  bool ease(uint32_t column) {
    double sum = 0;
    for (uint32_t i : wishes_.by_first[column]) {
      sum += x_[wishes_.all[i].second] - wishes_.all[i].distance;
    }
    for (uint32_t i : wishes_.by_second[column]) {
      sum += x_[wishes_.all[i].first] + wishes_.all[i].distance;
    }
    const size_t count = wishes_.by_first[column].size() + wishes_.by_second[column].size();
    if (count == 0) return false;
    const double wanted = std::round(sum / static_cast<double>(count));
    const double x = std::max(leftmost(column), std::min(wanted, rightmost(column)));
    return std::exchange(x_[column], x) != x;
  }

  RankedGraph& graph_;
  std::vector<uint32_t> column_;
  std::vector<double> x_;
  std::vector<uint32_t> sorted_;
  Relations limits_;
  Relations wishes_;
};

}  // namespace

void place_vertices(RankedGraph& graph, const Progress& progress) {
  if (graph.vertices.empty()) return;
  const uint32_t main_vertex = Straightener(graph).run(progress);
  ColumnPlacer(graph).place(main_vertex, progress);
}

}  // namespace tare::ui::layout
