// Between two ranks, each net that moves sideways does so on a track. Nets whose stretches overlap
// get different tracks, in an order that makes few crossings.
#pragma once

#include <cstdint>
#include <vector>

namespace tare::ui::layout {

/// One net between two ranks.
struct Jog {
  /// Where it comes down, and each place where it goes on, from left to right.
  double from = 0;
  std::vector<double> to;

  /// Counted from the top.
  uint32_t track = 0;
  /// No track would keep it from running along another net, so it crosses over at a slant.
  bool slanted = false;
};

/// Returns the number of tracks.
uint32_t assign_tracks(std::vector<Jog>& jogs);

}  // namespace tare::ui::layout
