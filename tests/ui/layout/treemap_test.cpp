#include "ui/layout/treemap.h"

#include <numeric>
#include <random>

#include <gmock/gmock.h>

namespace tare::ui::layout {
namespace {

double area_of(const QRectF& rect) {
  return rect.width() * rect.height();
}

TEST(Treemap, TilesHaveTheirShareOfTheAreaAndDoNotOverlap) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<uint64_t> amounts(1 + random() % 40);
    for (uint64_t& amount : amounts) amount = random() % (uint64_t{1} << random() % 48);
    amounts[0] += 1;
    if (seed % 2 == 0) std::ranges::sort(amounts, std::greater());
    const QRectF bounds(7, -3, static_cast<double>(1 + random() % 2000),
                        static_cast<double>(1 + random() % 2000));
    const auto total = static_cast<double>(std::reduce(amounts.begin(), amounts.end()));

    const std::vector<QRectF> tiles = squarify(amounts, bounds);
    ASSERT_EQ(tiles.size(), amounts.size());
    for (size_t i = 0; i < tiles.size(); ++i) {
      ASSERT_NEAR(area_of(tiles[i]), area_of(bounds) * static_cast<double>(amounts[i]) / total,
                  1e-4);
      ASSERT_NEAR(area_of(tiles[i] & bounds), area_of(tiles[i]), 1e-4);
      for (size_t j = 0; j < i; ++j) ASSERT_LT(area_of(tiles[i] & tiles[j]), 1e-4);
    }
  }
}

TEST(Treemap, EqualAmountsComeOutNearlySquare) {
  for (size_t count = 10; count < 200; ++count) {
    const std::vector<QRectF> tiles = squarify(std::vector<uint64_t>(count, 5), {0, 0, 800, 500});
    for (const QRectF& tile : tiles) {
      ASSERT_LT(std::max(tile.width() / tile.height(), tile.height() / tile.width()), 3) << count;
    }
  }
}

TEST(Treemap, NothingToShareGivesEmptyTiles) {
  EXPECT_TRUE(squarify({}, {0, 0, 10, 10}).empty());
  EXPECT_TRUE(squarify(std::vector<uint64_t>{0}, {0, 0, 10, 10}).at(0).isEmpty());
  EXPECT_TRUE(squarify(std::vector<uint64_t>{4}, {0, 0, 0, 10}).at(0).isEmpty());
}

}  // namespace
}  // namespace tare::ui::layout
