#include "ui/layout/tracks.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace tare::ui::layout {
namespace {

/// Upright wires closer than this would look like one.
constexpr double same_line = 4;
constexpr double jog_clearance = 8;
/// Beyond this many jogs in one gap, the first guess at their order stands.
constexpr size_t most_refined = 96;

double left_end(const Jog& jog) {
  return std::min(jog.from, jog.to.front());
}

double right_end(const Jog& jog) {
  return std::max(jog.from, jog.to.back());
}

bool overlap(const Jog& a, const Jog& b) {
  return left_end(a) < right_end(b) + jog_clearance && left_end(b) < right_end(a) + jog_clearance;
}

/// Whether `upper` would go on down the line on which `lower` is still arriving.
bool runs_along(const Jog& upper, const Jog& lower) {
  const auto near = std::ranges::upper_bound(upper.to, lower.from - same_line);
  return near != upper.to.end() && *near < lower.from + same_line;
}

int cost_above(const Jog& upper, const Jog& lower) {
  if (!overlap(upper, lower)) return 0;
  const auto through = std::ranges::lower_bound(upper.to, right_end(lower)) -
                       std::ranges::lower_bound(upper.to, left_end(lower));
  const bool arrives_through = lower.from > left_end(upper) && lower.from < right_end(upper);
  return static_cast<int>(through) + arrives_through + (runs_along(upper, lower) ? 1000 : 0);
}

/// Of two jogs in the same direction, the one that starts further that way turns first.
std::vector<uint32_t> first_guess(const std::vector<Jog>& jogs) {
  std::vector<uint32_t> order(jogs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t i) {
    const bool rightward = jogs[i].to.front() + jogs[i].to.back() > 2 * jogs[i].from;
    return std::tuple{rightward, rightward ? -jogs[i].from : jogs[i].from, i};
  });
  return order;
}

/// Inserts each jog where it costs least among those before it.
void refine(const std::vector<Jog>& jogs, std::vector<uint32_t>& order) {
  for (size_t i = 1; i < order.size(); ++i) {
    const Jog& jog = jogs[order[i]];
    size_t best = i;
    int least = 0;
    int cost = 0;
    for (size_t k = i; k-- > 0;) {
      cost += cost_above(jog, jogs[order[k]]) - cost_above(jogs[order[k]], jog);
      if (cost < least) std::tie(least, best) = std::pair{cost, k};
    }
    std::rotate(order.begin() + best, order.begin() + i, order.begin() + i + 1);
  }
}

/// The first free track at each x.
class Skyline {
 public:
  /// Takes the first track that is free from `left` up to `right`.
  uint32_t take(double left, double right) {
    const auto first = step_at(left);
    const auto last = step_at(right);
    for (auto step = first; step != last; ++step)
      first->second = std::max(first->second, step->second);
    steps_.erase(std::next(first), last);
    return first->second++;
  }

 private:
  using Steps = std::map<double, uint32_t>;

  Steps::iterator step_at(double x) {
    const auto next = steps_.upper_bound(x);
    return steps_.try_emplace(next, x, next == steps_.begin() ? 0 : std::prev(next)->second);
  }

  /// Each holds until the next.
  Steps steps_;
};

}  // namespace

uint32_t assign_tracks(std::vector<Jog>& jogs) {
  std::vector<uint32_t> order = first_guess(jogs);
  if (jogs.size() <= most_refined) refine(jogs, order);
  uint32_t count = 0;
  Skyline skyline;
  // Where the jogs so far go on straight down.
  std::set<double> descents;
  for (uint32_t index : order) {
    Jog& jog = jogs[index];
    jog.track = skyline.take(left_end(jog), right_end(jog) + jog_clearance);
    const auto near = descents.upper_bound(jog.from - same_line);
    jog.slanted = near != descents.end() && *near < jog.from + same_line;
    if (!jog.slanted) descents.insert(jog.to.begin(), jog.to.end());
    count = std::max(count, jog.track + 1);
  }
  return count;
}

}  // namespace tare::ui::layout
