#include "ui/layout/tracks.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

namespace tare::ui::layout {
namespace {

/// Whether the two are too near each other to share a track.
bool are_in_conflict(const Jog& a, const Jog& b) {
  const auto is_left_of = [](const Jog& left, const Jog& right) {
    return std::max(left.from, left.to.back()) + 8 <= std::min(right.from, right.to.front());
  };
  return !is_left_of(a, b) && !is_left_of(b, a);
}

TEST(Tracks, EachJogTakesTheFirstTrackBelowThoseInItsWay) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<Jog> jogs(1 + random() % 150);
    for (Jog& jog : jogs) {
      jog.from = static_cast<double>(random() % 1000);
      jog.to.resize(1 + random() % 3);
      for (double& x : jog.to) x = jog.from - 40 + static_cast<double>(random() % 80);
      std::ranges::sort(jog.to);
    }
    const uint32_t count = assign_tracks(jogs);
    EXPECT_EQ(count, std::ranges::max(jogs, {}, &Jog::track).track + 1);
    for (const Jog& jog : jogs) {
      uint32_t first_free = 0;
      bool runs_into_another = false;
      for (const Jog& other : jogs) {
        if (&other == &jog || !are_in_conflict(jog, other)) continue;
        ASSERT_NE(other.track, jog.track);
        if (other.track > jog.track) continue;
        first_free = std::max(first_free, other.track + 1);
        for (const double x : other.to) {
          if (!other.slanted && std::abs(x - jog.from) < 4) runs_into_another = true;
        }
      }
      ASSERT_EQ(jog.track, first_free);
      ASSERT_EQ(jog.slanted, runs_into_another);
    }
  }
}

TEST(Tracks, AHundredThousandWiresIntoOneBoxEachGetTheirOwn) {
  std::vector<Jog> jogs(100'000);
  for (size_t i = 0; i < jogs.size(); ++i) jogs[i] = {100 + 14 * static_cast<double>(i), {0}};
  EXPECT_EQ(assign_tracks(jogs), jogs.size());
}

}  // namespace
}  // namespace tare::ui::layout
