#include "core/report/size_charts.h"

#include <gmock/gmock.h>

#include "core/pipeline/findings.h"
#include "tests/support/models.h"
#include "tests/support/random_model.h"

namespace tare {
namespace {

TEST(SizeCharts, BarsAddUpBeforeAndAfterHoweverFewTheyAre) {
  for (uint32_t seed = 1; seed <= 5; ++seed) {
    Progress progress;
    const SizeReport report = explain_size(
        make_ledger(testing::parse(testing::random_model_text(seed)), progress), progress);
    for (const RollupBy by : {RollupBy::kind, RollupBy::op, RollupBy::element_type}) {
      for (const size_t most : {1, 3, 100}) {
        const std::vector<SizeBar> bars = size_bars(report.ledger, &report.after, by, most);
        uint64_t before = 0;
        uint64_t after = 0;
        for (const SizeBar& bar : bars) {
          before += bar.bytes;
          after += bar.bytes_after.value();
        }
        EXPECT_LE(bars.size(), most);
        EXPECT_EQ(before, report.ledger.total_bytes()) << "seed " << seed;
        EXPECT_EQ(after, report.after.total_bytes()) << "seed " << seed;
      }
    }
  }
}

TEST(SizeCharts, ThinningTheStepsKeepsEveryPeak) {
  std::vector<MemoryStep> steps(1000);
  steps[37].live_bytes = 5;
  steps[999].live_bytes = 9;
  EXPECT_THAT(peak_steps(steps, 3), ::testing::ElementsAre(37, 334, 999));
  EXPECT_EQ(peak_steps(steps, 2000).size(), 1000);
  EXPECT_THAT(peak_steps({}, 3), ::testing::IsEmpty());
}

}  // namespace
}  // namespace tare
