#include "ui/layout/cycles.h"

#include <algorithm>

#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

constexpr Box turn_box{.width = 36, .height = 12, .importance = 0};

/// When a depth-first search finishes each box. Only a wire that closes a cycle fails to lead to
/// a box that finished earlier.
std::vector<uint32_t> finishing_times(const Problem& problem) {
  std::vector<std::pair<uint32_t, uint32_t>> arcs;
  for (const Net& net : problem.nets) {
    for (const Pin& target : net.targets) {
      if (net.source.box != border && target.box != border) {
        arcs.emplace_back(net.source.box, target.box);
      }
    }
  }
  const size_t count = problem.boxes.size();
  const Buckets from(count, arcs.size(), [&](uint32_t i) { return arcs[i].first; });
  std::vector<uint32_t> times(count);
  std::vector<bool> seen(count);
  std::vector<std::pair<uint32_t, size_t>> stack;
  uint32_t clock = 0;
  const auto visit = [&](uint32_t box) {
    if (!seen[box]) stack.emplace_back(box, 0);
    seen[box] = true;
  };
  for (uint32_t root = 0; root < count; ++root) {
    visit(root);
    while (!stack.empty()) {
      auto& [box, next] = stack.back();
      if (next < from[box].size()) {
        visit(arcs[from[box][next++]].second);
      } else {
        times[box] = clock++;
        stack.pop_back();
      }
    }
  }
  return times;
}

void add_detour(Problem& problem, const Detour& detour) {
  const Pin upper{static_cast<uint32_t>(problem.boxes.size())};
  const Pin lower{upper.box + 1};
  problem.boxes.insert(problem.boxes.end(), 2, turn_box);

  Net& net = problem.nets[detour.net];
  Net down{net.source, {}, net.labelled};
  Net onward{upper, {}, false};
  for (uint32_t i : detour.forward) down.targets.push_back(net.targets[i]);
  for (uint32_t i : detour.backward) onward.targets.push_back(net.targets[i]);
  down.targets.push_back(lower);
  net = std::move(down);
  problem.nets.push_back({upper, {lower}, false});
  problem.nets.push_back(std::move(onward));
}

Strand way_back(const Point& from, const Strand& riser, const Point& to) {
  Strand back;
  const double bottom = from.y + turn_box.height;
  const double top = to.y - turn_box.height;
  back.points = {from, {from.x, bottom}, {riser.points.back().x, bottom}};
  back.points.insert(back.points.end(), riser.points.rbegin() + 1, riser.points.rend() - 1);
  back.points.insert(back.points.end(), {{riser.points.front().x, top}, {to.x, top}, to});
  return back;
}

void join_detour(const Detour& detour, Drawing& drawing) {
  std::vector<Strand>& strands = drawing.routes[detour.net].strands;
  std::vector<Strand>& onward = drawing.routes[detour.added_net + 1].strands;
  uint32_t turning = 0;
  for (uint32_t i = 0; i < strands.size(); ++i) {
    const bool turns = strands[i].target == detour.forward.size();
    if (turns) turning = i;
    strands[i].target = turns ? Strand::none : detour.forward[strands[i].target];
  }
  Strand back =
      way_back(strands[turning].points.back(), drawing.routes[detour.added_net].strands.front(),
               onward.front().points.front());
  back.parent = turning;
  back.fork = static_cast<uint32_t>(strands[turning].points.size() - 1);
  onward.front().fork = static_cast<uint32_t>(back.points.size() - 1);
  strands.push_back(std::move(back));

  const auto first = static_cast<uint32_t>(strands.size());
  for (Strand& strand : onward) {
    strand.target = detour.backward[strand.target];
    strand.parent = strand.parent == Strand::none ? first - 1 : first + strand.parent;
    strands.push_back(std::move(strand));
  }
}

}  // namespace

std::vector<Detour> open_cycles(Problem& problem) {
  const std::vector<uint32_t> times = finishing_times(problem);
  std::vector<Detour> detours;
  const size_t count = problem.nets.size();
  for (uint32_t i = 0; i < count; ++i) {
    const Net& net = problem.nets[i];
    const auto goes_back = [&](const Pin& target) {
      return net.source.box != border && target.box != border &&
             times[target.box] >= times[net.source.box];
    };
    if (std::ranges::none_of(net.targets, goes_back)) continue;
    Detour& detour = detours.emplace_back(Detour{i, static_cast<uint32_t>(problem.nets.size())});
    for (uint32_t k = 0; k < net.targets.size(); ++k) {
      (goes_back(net.targets[k]) ? detour.backward : detour.forward).push_back(k);
    }
    add_detour(problem, detour);
  }
  return detours;
}

void close_cycles(const std::vector<Detour>& detours, Drawing& drawing) {
  for (const Detour& detour : detours) join_detour(detour, drawing);
  drawing.boxes.resize(drawing.boxes.size() - 2 * detours.size());
  drawing.routes.resize(drawing.routes.size() - 2 * detours.size());
}

}  // namespace tare::ui::layout
