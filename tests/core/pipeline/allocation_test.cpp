#include "core/pipeline/allocation.h"

#include <random>

#include <gmock/gmock.h>

namespace tare::testing {
namespace {

using ::testing::ElementsAre;

TEST(Allocation, SpendsBytesWhereTheyRemoveMostErrorAndFillsWhatIsLeft) {
  const Allocation allocation({{{10, 8}, {110, 0}}, {{10, 4}, {20, 0}}, {{10, 0.1}, {15, 0}}});
  EXPECT_THAT(allocation.within_bytes(0), ElementsAre(0, 0, 0));
  EXPECT_THAT(allocation.within_bytes(40), ElementsAre(0, 1, 0));
  EXPECT_THAT(allocation.within_bytes(139), ElementsAre(0, 1, 1));
  EXPECT_THAT(allocation.within_bytes(140), ElementsAre(1, 1, 0));
  EXPECT_THAT(allocation.within_error(8.05), ElementsAre(0, 1, 1));
  EXPECT_THAT(allocation.within_error(4.5), ElementsAre(1, 0, 0));
}

TEST(Allocation, NoChoiceBeatsAPointOfItsCurve) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector ladders(4, std::vector<Allocation::Rung>(4));
    for (auto& ladder : ladders) {
      for (Allocation::Rung& rung : ladder)
        rung = {static_cast<int64_t>(random() % 100), static_cast<double>(random() % 100)};
    }
    const Allocation allocation(ladders);
    for (const Allocation::Rung& point : allocation.curve()) {
      EXPECT_EQ(allocation.total(allocation.within_bytes(point.bytes)).error, point.error);
      EXPECT_LE(allocation.total(allocation.within_error(point.error)).error, point.error);
      for (size_t code = 0; code < 256; ++code) {
        const auto other = allocation.total({code % 4, code / 4 % 4, code / 16 % 4, code / 64});
        ASSERT_FALSE(other.bytes <= point.bytes && other.error < point.error);
      }
    }
  }
}

}  // namespace
}  // namespace tare::testing
