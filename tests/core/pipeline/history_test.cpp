// Verdicts and the rules for saving, over several steps.

#include "core/pipeline/history.h"

#include <gmock/gmock.h>

#include "core/edits/hand_edits.h"
#include "core/io/read/reader.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"
#include "core/runtime/worker_backend.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"
#include "tests/support/saving.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

/// Calls itself exact, and is not.
const Pass drops_alpha{.name = "drops-alpha", .run = [](const PassContext& context) {
                         for (const NodeId node : context.model.nodes(main_graph)) {
                           if (context.model.node(node).attribute("alpha"))
                             context.editor.remove_attribute(node, "alpha");
                         }
                       }};

using commands::Overwrite;
using commands::SaveResult;

class HistoryTest : public ::testing::Test {
 protected:
  using Verdict = Verification::Verdict;

  void SetUp() override {
    write_file(source, encode_text(R"(g (float[n,64] x) => (float[n,64] y) <float[64,64] w = {1}> {
      t = MatMul(x, w)
      [act] y = LeakyRelu<alpha = 0.5>(t)
      dead = Abs(x)
    })"));
    history = History(read_model(source, progress));
    on_disk.emplace_back(history.opened());
  }

  void run(const Pass& pass) {
    history = history.after(optimize(history.model(), {{&pass}}, source, progress));
  }
  void edit(const Edit& done) { history = history.after_edit(done.model); }
  void edit_alpha() {
    edit(set_attribute(history.model(), node_named(*history.model(), "act"), "alpha", "0.9",
                       progress));
  }

  bool risks_source(const std::filesystem::path& path) const {
    return source_at_risk(history, plan_write(history.model(), path), on_disk).has_value();
  }
  SaveResult save_to(const std::filesystem::path& path, Overwrite overwrite = Overwrite::no,
                     const VerifyOptions& options = {}) {
    commands::SaveRequest request{history, plan_write(history.model(), path), verifying(options),
                                  on_disk};
    request.options.overwrite = overwrite;
    SaveResult done = thrown_if_failed(commands::run(request, progress));
    if (done.saved()) record_save(on_disk, {history, request.plan});
    return done;
  }

  TempFolder folder;
  const std::filesystem::path source = folder / "model.onnx";
  const std::filesystem::path copy = folder / "copy.onnx";
  Progress progress;
  History history;
  std::vector<SavedModel> on_disk;
};

TEST_F(HistoryTest, AnEarlierLossyPassSetsTheBound) {
  run(find_pass("fp16"));
  run(find_pass("prune"));
  const Verification found = verify(history, {}, progress);
  EXPECT_THAT(summarize(found), HasSubstr("Verified as lossy"));
  EXPECT_EQ(found.max_error, 0.01);
}

TEST_F(HistoryTest, AnEditThatChangesTheOutputsIsReportedAndSaved) {
  edit_alpha();
  run(find_pass("prune"));
  const SaveResult done = save_to(copy);
  EXPECT_EQ(done.verification()->verdict, Verdict::different);
  EXPECT_THAT(summarize(*done.verification()), HasSubstr("Edits by hand cause this"));
  EXPECT_TRUE(done.saved());
}

TEST_F(HistoryTest, AnEditDoesNotHideAWrongPassBeforeOrAfterIt) {
  const History opened = history;
  edit_alpha();
  run(drops_alpha);
  EXPECT_EQ(save_to(copy).verification()->first_pass, "drops-alpha");
  history = opened;
  run(drops_alpha);
  edit_alpha();
  EXPECT_EQ(save_to(copy).verification()->first_pass, "drops-alpha");
  EXPECT_FALSE(exists(copy));
}

TEST_F(HistoryTest, AnEditThatStopsTheModelFromLoadingIsNotSaved) {
  history = history.after_edit(parse("g (float[n,64] x) => (float[n,64] y) { y = Not(x) }"));
  EXPECT_FALSE(save_to(copy).saved());
}

TEST_F(HistoryTest, ARenamedInputLeavesOnlyThePassesToVerify) {
  edit(rename_value(history.model(), value_named(*history.model(), "t"), "product"));
  run(find_pass("prune"));
  EXPECT_THAT(summarize(verify(history, {}, progress)), HasSubstr("identical"));
  edit(rename_value(history.model(), value_named(*history.model(), "x"), "features"));
  const Verification found = verify(history, {}, progress);
  EXPECT_EQ(found.verdict, Verdict::not_verified);
  EXPECT_EQ(found.verdict_for_saving(), Verdict::passed);
}

TEST_F(HistoryTest, ALossyResultReplacesItsSourceOnlyWithConsentAndAVerdict) {
  const std::string before = read_file(source);
  run(find_pass("prune"));
  EXPECT_FALSE(risks_source(source));
  run(find_pass("int8"));
  edit_alpha();
  EXPECT_EQ(save_to(folder / "." / "model.onnx").status, SaveResult::Status::needs_consent);
  WorkerBackend missing({.program = folder / "none"});
  EXPECT_THAT(error_of([&] { save_to(source, Overwrite::yes, {{.backend = &missing}}); }),
              HasSubstr("not verified"));
  EXPECT_EQ(read_file(source), before);

  EXPECT_TRUE(save_to(source, Overwrite::yes).saved());
  EXPECT_FALSE(risks_source(source)) << "that precision is gone already";
}

TEST_F(HistoryTest, EverySavedStateWithMorePrecisionIsASource) {
  edit_alpha();
  save_to(copy);
  run(find_pass("int8"));
  save_to(folder / "small.onnx");
  EXPECT_TRUE(risks_source(source));
  EXPECT_TRUE(risks_source(copy));
  EXPECT_FALSE(risks_source(folder / "small.onnx"));
}

}  // namespace
}  // namespace tare::testing
