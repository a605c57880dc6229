#include "core/pipeline/optimize.h"

#include <random>

#include <gmock/gmock.h>

#include "core/pipeline/findings.h"
#include "core/pipeline/registry.h"
#include "tests/support/passes.h"
#include "tests/support/random_model.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Optimize, LosslessNeverGrowsAndASecondRunChangesNothing) {
  const Recipe lossless{choose_passes({})};
  for (uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const Snapshot model = parse(random_model_text(seed));
    ASSERT_EQ(checker_complaint(model), "");
    const Outcome first = run_passes(model, "", lossless);
    EXPECT_LE(first.after.file_bytes, first.before.file_bytes);
    int64_t saved = 0;
    for (const PassReport& report : first.passes) saved += report.saved_bytes;
    EXPECT_EQ(saved, first.before.file_bytes - first.after.file_bytes);
    const Snapshot reopened = load_bytes(saved_bytes(first.model));
    EXPECT_EQ(run_passes(reopened, "", lossless).model, reopened);
    EXPECT_EQ(saved_bytes(run_passes(model, "", lossless).model), saved_bytes(first.model));
  }
}

TEST(Optimize, EveryEarlierSnapshotStaysAsItWasSoUndoRestores) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<std::pair<Snapshot, std::string>> history;
    Snapshot model = parse(random_model_text(seed));
    for (int step = 0; step < 6; ++step) {
      history.emplace_back(model, saved_bytes(model));
      model = run_passes(model, all_passes()[random() % all_passes().size()]->name).model;
    }
    for (const auto& [snapshot, bytes] : history) EXPECT_EQ(saved_bytes(snapshot), bytes);
  }
}

TEST(Optimize, ASnapshotSharesWhatDidNotChange) {
  const Snapshot before =
      parse("g (float x) => (float y) { a = Abs(x) dead = Neg(a) b = Exp(a) y = Neg(b) }");
  const Snapshot pruned = run_passes(before, "prune").model;
  const NodeId last = before->nodes(main_graph).back();
  EXPECT_EQ(&pruned->node(last), &before->node(last));
  EXPECT_EQ(before->node_count(), 4);
}

TEST(Registry, ChoosesInRunningOrderAndNamesAMistake) {
  std::vector<std::string_view> names;
  for (const Pass* pass :
       choose_passes({.only = {"cse", "dedup"}, .with = {"prune"}, .skip = {"cse"}}))
    names.push_back(pass->name);
  EXPECT_THAT(names, ElementsAre("prune", "dedup"));
  EXPECT_THAT(error_of([] { choose_passes({.skip = {"dedupe"}}); }),
              HasSubstr("no pass \"dedupe\"; choose from freeze, prune"));
}

TEST(Findings, ArePricedOnTopOfEachOtherAndTotalledByOneRun) {
  const TempFolder folder;
  write_file(folder / "m.onnx", encode_text(R"(g (int64[1] i) => (float[1,640] y)
      <float[640,32] dead = {1}, float[32,640] head = {-1}, float[640,32] table = {1}, float[640,32] copy = {1}> {
        a = Gather(table, i)  b = Gather(copy, i)  c = Add(a, b)  y = MatMul(c, head) })"));
  Progress progress;
  const Snapshot model = open_model(folder / "m.onnx");
  const SizeReport report = explain_size(make_ledger(model, progress), progress);
  ASSERT_GE(report.findings.size(), 3);
  for (const Finding& finding : std::span(report.findings).first(3)) {
    EXPECT_NEAR(static_cast<double>(finding.saving_bytes), 81'920, 50) << finding.kind;
    EXPECT_EQ(finding.file_size_only, finding.kind == "transposed-weights");
  }
  EXPECT_EQ(report.after.total_bytes(),
            run_passes(model, "", {report.all_passes}).after.file_bytes);
}

TEST(Findings, ArePricedWithoutReadingWeightsThatCannotBeDuplicates) {
  const TempFolder folder;
  write_file(
      folder / "m.onnx",
      encode_text(
          R"(g (float[512] x) => (float[300] y) <float[300,512] w = {1}, float[512] b = {2}> {
      turned = Transpose(w)  t = Add(x, b)  y = MatMul(t, turned) })"));
  Progress progress;
  const Snapshot model = open_model(folder / "m.onnx");
  const SizeReport report = explain_size(make_ledger(model, progress), progress);
  EXPECT_LT(model->origin().file->bytes_read(), 30'000);
  EXPECT_EQ(report.findings.at(0).kind, "constant-expressions");
  EXPECT_EQ(report.after.total_bytes(),
            run_passes(model, "", {report.all_passes}).after.file_bytes);
}

TEST(Findings, IncludeStaleBytes) {
  const TempFolder folder;
  write_file(folder / "m.onnx.data", counting_floats(3024, 0.5));
  write_external_model(folder / "m.onnx", {{"m.onnx.data"}});
  Progress progress;
  const SizeReport report =
      explain_size(make_ledger(open_model(folder / "m.onnx"), progress), progress);
  EXPECT_EQ(report.findings.at(0).kind, "stale-bytes");
  EXPECT_EQ(report.findings[0].saving_bytes, 8000);
}

TEST(Optimize, SettlesNoConditionWhoseBranchARuntimeWouldThenRefuse) {
  const auto folded = [](const std::string& last) {
    return run_passes(parse(R"(g (float[4] x, float[1] list, float one) => (float[?] y)
        <int64 four = {4}> { n = Size(x)  c = Equal(n, four)
        start = If(c) <then_branch = t () => (float a) { a = Neg(one) }, else_branch = e () => (float[1] b) { b = Neg(list) }> )" +
                            last + "}"),
                      "fold-shapes");
  };
  EXPECT_THAT(skips(folded("y = Concat<axis = 0>(start, x)")),
              ::testing::HasSubstr("fail shape inference"));
  EXPECT_EQ(folded("y = Add(start, x)").steps.size(), 1);
}

}  // namespace
}  // namespace tare::testing
