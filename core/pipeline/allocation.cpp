#include "core/pipeline/allocation.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace tare {

Allocation::Allocation(std::vector<std::vector<Rung>> ladders) : ladders_(std::move(ladders)) {
  const auto slope = [](const Step& step) { return step.gain / static_cast<double>(step.cost); };
  for (size_t weight = 0; weight < ladders_.size(); ++weight) {
    const std::vector<Rung>& ladder = ladders_[weight];
    const auto smallest = std::ranges::min_element(
        ladder, {}, [](const Rung& rung) { return std::pair(rung.bytes, rung.error); });
    smallest_.push_back(smallest - ladder.begin());
    // Along the convex hull, so that a weight's own steps get worse and worse.
    for (size_t from = smallest_.back();; from = steps_.back().to) {
      std::optional<Step> best;
      for (size_t to = 0; to < ladder.size(); ++to) {
        const Step step{weight, from, to, ladder[to].bytes - ladder[from].bytes,
                        ladder[from].error - ladder[to].error};
        if (step.cost > 0 && step.gain > 0 && (!best || slope(step) > slope(*best))) best = step;
      }
      if (!best) break;
      steps_.push_back(*best);
    }
  }
  std::ranges::stable_sort(steps_, std::greater(), slope);
}

Allocation::Picks Allocation::within_bytes(int64_t bytes) const {
  Picks picks = smallest_;
  int64_t room = bytes - total(picks).bytes;
  // A step that does not fit leaves its room to later, smaller ones.
  for (const Step& step : steps_) {
    if (picks[step.weight] != step.from || step.cost > room) continue;
    picks[step.weight] = step.to;
    room -= step.cost;
  }
  return picks;
}

Allocation::Picks Allocation::within_error(double error) const {
  // The last step may be a large one, where a few smaller ones would have done. So this searches
  // for the fewest bytes that are enough.
  int64_t too_few = total(smallest_).bytes - 1;
  int64_t enough = curve().back().bytes;
  while (enough - too_few > 1) {
    const int64_t middle = too_few + (enough - too_few) / 2;
    (total(within_bytes(middle)).error <= error ? enough : too_few) = middle;
  }
  Picks picks = within_bytes(enough);
  double slack = error - total(picks).error;
  for (const Step& step : steps_ | std::views::reverse) {
    if (picks[step.weight] != step.to || step.gain > slack) continue;
    picks[step.weight] = step.from;
    slack -= step.gain;
  }
  return picks;
}

Allocation::Rung Allocation::total(const Picks& picks) const {
  Rung sum;
  for (size_t weight = 0; weight < picks.size(); ++weight) {
    sum.bytes += ladders_[weight][picks[weight]].bytes;
    sum.error += ladders_[weight][picks[weight]].error;
  }
  return sum;
}

std::vector<Allocation::Rung> Allocation::curve() const {
  std::vector<Rung> points{total(smallest_)};
  for (const Step& step : steps_)
    points.push_back(
        {points.back().bytes + step.cost, std::max(0.0, points.back().error - step.gain)});
  return points;
}

}  // namespace tare
