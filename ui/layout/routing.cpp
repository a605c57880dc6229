// Stacks the ranks and draws the wires. Within a rank wires only run straight down, beside the
// boxes; they move sideways in the gaps between ranks, where there are no boxes.
#include <algorithm>
#include <cmath>

#include "ui/layout/ranked_graph.h"
#include "ui/layout/tracks.h"

namespace tare::ui::layout {
namespace {

constexpr double track_spacing = 8;
constexpr double most_track_room = 480;
/// Before the first track, and after the last one, where an arrowhead goes.
constexpr double room_before_tracks = 8;
constexpr double room_after_tracks = 16;
constexpr double least_gap = 26;
constexpr double label_lead = 5;
constexpr double widest_label = 440;

class Router {
 public:
  Router(RankedGraph& graph, const Problem& problem)
      : graph_(graph),
        problem_(problem),
        label_length_(problem.direction == Direction::down ? 13 : 104),
        turns_(graph.segments.size()) {}

  Drawing run(const Progress& progress) {
    drawing_.routes.resize(problem_.nets.size());
    move_to_origin();
    for (size_t rank = 0; rank < graph_.ranks.size(); ++rank) {
      progress.check();
      stack(rank);
    }
    for (size_t i = 0; i < problem_.boxes.size(); ++i) {
      const Vertex& box = graph_.vertices[i];
      drawing_.boxes.push_back({box.x, box.y, box.width, box.height});
    }
    for (size_t begin = 0, end = 0; begin < graph_.segments.size(); begin = end) {
      while (end < graph_.segments.size() &&
             graph_.segments[end].net == graph_.segments[begin].net) {
        ++end;
      }
      progress.check();
      trace(begin, end);
    }
    return std::move(drawing_);
  }

 private:
  /// The heights at which a segment leaves its upper line and joins its lower one.
  struct Turn {
    double fork = 0;
    double leave = 0;
    double join = 0;
  };

  void move_to_origin() {
    double left = HUGE_VAL;
    for (const Vertex& vertex : graph_.vertices) left = std::min(left, vertex.x);
    for (Vertex& vertex : graph_.vertices) {
      vertex.x -= left;
      drawing_.width = std::max(drawing_.width, vertex.x + vertex.width);
    }
  }

  void stack(size_t rank) {
    double& y = drawing_.height;
    double height = 0;
    for (uint32_t index : graph_.ranks[rank]) {
      graph_.vertices[index].y = y;
      height = std::max(height, graph_.vertices[index].height);
    }
    y += height;
    if (rank + 1 == graph_.ranks.size()) return;

    const bool at_border = rank == 0 || rank + 2 == graph_.ranks.size();
    if (graph_.leaving[rank].empty()) {
      y += at_border ? 0 : least_gap;
      return;
    }
    const double bottom = y;
    y += place_labels(rank, y);
    const double track_room = lay_tracks(rank, y);
    y += track_room > 0 || at_border ? track_room : room_after_tracks;
    if (!at_border) y = std::max(y, bottom + least_gap);
  }

  /// Returns the room that the labels take below the rank.
  double place_labels(size_t rank, double bottom) {
    struct Exit {
      double x;
      uint32_t net;
      uint32_t vertex;
      auto operator<=>(const Exit&) const = default;
    };
    std::vector<Exit> exits;
    for (uint32_t i : graph_.leaving[rank]) {
      const Segment& segment = graph_.segments[i];
      if (!exits.empty() && exits.back().net == segment.net) continue;
      exits.push_back({graph_.upper_x(segment), segment.net, segment.upper});
    }
    std::ranges::sort(exits);

    const auto limit = [&](const Exit& own, const Exit& other) {
      return graph_.vertices[other.vertex].is_lane ? other.x : (own.x + other.x) / 2;
    };
    const double spare =
        problem_.direction == Direction::down ? problem_.least_width - drawing_.width : 0;
    const double side = std::max(problem_.margin, std::floor(spare / 2));
    double room = 0;
    for (size_t i = 0; i < exits.size(); ++i) {
      const Vertex& box = graph_.vertices[exits[i].vertex];
      if (box.is_lane || !problem_.nets[exits[i].net].labelled) continue;
      double left = std::max(exits[i].x - widest_label / 2, -side);
      double right = std::min(exits[i].x + widest_label / 2, drawing_.width + side);
      if (i > 0) left = std::max(left, limit(exits[i], exits[i - 1]));
      if (i + 1 < exits.size()) right = std::min(right, limit(exits[i], exits[i + 1]));
      // Beside a much taller box, the label stays with its own.
      double top = bottom;
      if (box.y + box.height + label_length_ + 40 < bottom) {
        top = box.y + box.height;
        left = std::max(left, box.x - 12);
        right = std::min(right, box.x + box.width + 12);
      } else {
        room = label_lead + label_length_;
      }
      if (right - left <= 6) continue;
      drawing_.routes[exits[i].net].label = {left + 3, top + label_lead, right - left - 6,
                                             label_length_};
    }
    return room;
  }

  /// Returns the room that the tracks take.
  double lay_tracks(size_t rank, double top) {
    std::vector<Jog> jogs;
    std::vector<std::span<const uint32_t>> members;
    const std::span<const uint32_t> leaving = graph_.leaving[rank];
    for (size_t begin = 0, end = 0; begin < leaving.size(); begin = end) {
      const Segment& first = graph_.segments[leaving[begin]];
      while (end < leaving.size() && graph_.segments[leaving[end]].net == first.net) ++end;
      if (end == begin + 1 && graph_.upper_x(first) == graph_.lower_x(first)) continue;
      members.push_back(leaving.subspan(begin, end - begin));
      Jog& jog = jogs.emplace_back(Jog{graph_.upper_x(first)});
      for (uint32_t i : members.back()) jog.to.push_back(graph_.lower_x(graph_.segments[i]));
      std::ranges::sort(jog.to);
    }
    if (jogs.empty()) return 0;

    const uint32_t tracks = assign_tracks(jogs);
    const double spacing = std::min(track_spacing, most_track_room / tracks);
    const double first = top + room_before_tracks;
    const double last = first + std::ceil(spacing * (tracks - 1));
    for (size_t k = 0; k < jogs.size(); ++k) {
      const double y = first + spacing * jogs[k].track;
      for (uint32_t i : members[k]) {
        turns_[i] =
            jogs[k].slanted ? Turn{top, first - 4, last + 4} : Turn{std::max(top, y - 12), y, y};
      }
    }
    return last + room_after_tracks - top;
  }

  Point start_of(const Segment& segment) const {
    const Vertex& upper = graph_.vertices[segment.upper];
    return {graph_.upper_x(segment), upper.y + upper.height};
  }

  void follow(size_t index, Strand& strand) const {
    const Segment& segment = graph_.segments[index];
    const double from = graph_.upper_x(segment);
    const double to = graph_.lower_x(segment);
    if (from != to) {
      strand.points.push_back({from, turns_[index].leave});
      strand.points.push_back({to, turns_[index].join});
    }
    if (segment.target == nothing) return;
    strand.points.push_back({to, graph_.vertices[segment.lower].y});
    strand.target = segment.target;
  }

  /// A net's last segment ends its trunk; its other ends are branches.
  void trace(size_t begin, size_t end) {
    std::vector<Strand>& strands = drawing_.routes[graph_.segments[begin].net].strands;
    strands.emplace_back().points.push_back(start_of(graph_.segments[begin]));
    for (size_t i = begin; i < end; ++i) {
      const Segment& segment = graph_.segments[i];
      if (segment.target == nothing || i + 1 == end) {
        follow(i, strands.front());
        continue;
      }
      Strand branch{.points = {{graph_.upper_x(segment), turns_[i].fork}},
                    .parent = 0,
                    .fork = static_cast<uint32_t>(strands.front().points.size())};
      follow(i, branch);
      strands.push_back(std::move(branch));
    }
  }

  RankedGraph& graph_;
  const Problem& problem_;
  double label_length_;
  std::vector<Turn> turns_;
  Drawing drawing_;
};

}  // namespace

Drawing route_nets(RankedGraph& graph, const Problem& problem, const Progress& progress) {
  return Router(graph, problem).run(progress);
}

}  // namespace tare::ui::layout
