#include <gmock/gmock.h>

#include "core/pipeline/findings.h"
#include "core/pipeline/registry.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

constexpr const char* listed_weights = R"(g (float[2,32] x, float[32,32] w, float[32,32] twin)
    => (float[2,32] y) <float[32,32] w = {1}, float[32,32] twin = {1}> {
  hidden = MatMul(x, w)
  y = MatMul(hidden, twin)
})";

TEST(Freeze, LetsOtherPassesReachListedWeights) {
  const Snapshot model = parse(listed_weights);
  EXPECT_EQ(run_passes(model, "dedup").after.weights, 2);
  const Outcome frozen = run_verified(model, "freeze,dedup");
  EXPECT_EQ(frozen.after.weights, 1);
  EXPECT_EQ(frozen.model->graph(main_graph).inputs->size(), 1);
  const Outcome kept = run_verified(model, "freeze", {.keep = {.globs = {"twin"}}});
  EXPECT_EQ(kept.model->graph(main_graph).inputs->size(), 2);
}

TEST(Freeze, IsSuggestedOnlyWhereItBlocksASavingAndIsNoPartOfAllFixes) {
  Progress progress;
  const SizeReport report = explain_size(make_ledger(parse(listed_weights), progress), progress);
  ASSERT_FALSE(report.findings.empty());
  EXPECT_EQ(report.findings[0].kind, "weights-as-inputs");
  EXPECT_GT(report.findings[0].saving_bytes, 4096);
  EXPECT_EQ(std::ranges::count(report.all_passes, &find_pass("freeze")), 0);

  const Snapshot threshold =
      parse(R"(g (float[2] x, float least) => (float[2] y) <float least = {0.5}> {
    y = Max(x, least)
  })");
  EXPECT_FALSE(std::ranges::any_of(
      explain_size(make_ledger(threshold, progress), progress).findings, &Finding::changes_inputs));
}

}  // namespace
}  // namespace tare::testing
