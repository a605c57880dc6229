#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>
#include <QTreeView>

#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/support/outlier_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/models/outputs_model.h"
#include "ui/panels/measure/verification_view.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view scaled_model = R"(
  g (float[batch,64] x) => (float[batch,64] y) <float[64,64] w1 = {1}, float[64,64] w2 = {1}> {
    t = MatMul(x, w1)
    [act] a = LeakyRelu<alpha = 0.5>(t)
    y = MatMul(a, w2)
  })";

class VerifyWindowTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(scaled_model);
  }
  void TearDown() override { qunsetenv("TARE_WORKER"); }

  std::string label(const QString& name) { return find<QLabel>(name).text().toStdString(); }

  void use_worker(const std::string& script) {
    testing::write_file(tools_ / "worker", "#!/bin/sh\n" + script + "\n");
    permissions(tools_ / "worker", std::filesystem::perms::owner_all);
    qputenv("TARE_WORKER", (tools_ / "worker").c_str());
  }

  testing::TempFolder tools_;
};

TEST_F(VerifyWindowTest, VerifiesThePreviewAndForgetsWhenTheRecipeChanges) {
  trigger("verify");
  EXPECT_THAT(label("verdict"), HasSubstr("identical"));
  EXPECT_EQ(text_of(row_with(find<QTreeView>("verified_outputs"), "y"), 1), "identical");
  EXPECT_THAT(label("measures"), HasSubstr("Peak memory"));
  EXPECT_FALSE(document().modified());
  window_->optimizer().set_passes({});
  settle();
  EXPECT_FALSE(find<QLabel>("verdict").isVisible());
}

TEST_F(VerifyWindowTest, LeadsToTheFirstValueThatAnEditChanged) {
  trigger("apply");
  Progress progress;
  const NodeId act = testing::node_named(model(), "act");
  document().apply(set_attribute(document().model(), act, "alpha", "0.1", progress).model, "Edit");
  settle();
  trigger("verify");
  EXPECT_EQ(text_of(row_with(find<QTreeView>("verified_outputs"), "y"), 1), "differs");
  answer("Go to the Value");
  EXPECT_EQ(document().selection(), Selection(testing::value_named(model(), "a")));
  EXPECT_FALSE(dialog());
  trigger("verify");
  EXPECT_EQ(text_of(row_with(find<QTreeView>("verified_outputs"), "y"), 1), "differs");
}

TEST_F(VerifyWindowTest, ShowsLengthsChoicesAndTheTimeOfAToken) {
  Verification found{.verdict = Verification::Verdict::passed, .max_error = 0.1};
  found.outputs = {{.name = "y",
                    .measure = Measure::scores,
                    .error = 0.02,
                    .agreement = 0.75,
                    .length_change = std::pair(12, 16)}};
  found.before_choices = {{.name = "t", .error = 0.003}};
  found.original = {.run_seconds = 0.5, .token_seconds = 0.01};
  found.result = {.run_seconds = 0.25, .token_seconds = 0.02};
  VerificationView view;
  view.show_verification(found, document().model());

  const auto& outputs = *view.findChild<QTreeView*>("verified_outputs");
  const QModelIndex y = row_with(outputs, "y");
  EXPECT_EQ(text_of(y, OutputsModel::error_field), "0.02");
  EXPECT_EQ(text_of(y, OutputsModel::measure_field), "KL divergence");
  EXPECT_EQ(text_of(y, OutputsModel::agreement_field), "75.0%");
  EXPECT_EQ(text_of(y, OutputsModel::length_field), "12 → 16");
  EXPECT_FALSE(outputs.isColumnHidden(OutputsModel::length_field));
  EXPECT_EQ(text_of(row_with(outputs, "t (before a choice)"), OutputsModel::error_field), "0.003");
  const auto& time = *view.findChild<QLabel*>("verified_time");
  EXPECT_EQ(time.text().toStdString(), "One new token 10 ms → 20 ms (2.00×), slower");
  EXPECT_EQ(time.property("role"), "warning");
}

TEST_F(VerifyWindowTest, OptimizeAndSaveVerifiesUnlessTurnedOff) {
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), HasSubstr("Verified: "));
  trigger("verify_on_save");
  trigger("undo");
  trigger("optimize_and_save");
  answer("Replace");
  EXPECT_THAT(notice(), HasSubstr("turned off"));
}

TEST_F(VerifyWindowTest, AResultThatFailsIsNotSavedOrApplied) {
  open_model(testing::outlier_model());
  window_->optimizer().set_recipe({.passes = find_preset("int8").passes, .budget = {.error = 0}});
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), HasSubstr("was not saved"));
  EXPECT_THAT(notice(), HasSubstr("has an error of"));
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));
  EXPECT_FALSE(document().modified());
}

TEST_F(VerifyWindowTest, SurvivesTheWorkerBeingKilled) {
  use_worker("kill -9 $$");
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), HasSubstr("Not verified: the worker was stopped"));
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx", "model.optimized.onnx"));
}

TEST_F(VerifyWindowTest, SkipSavesWithoutWaitingForTheWorker) {
  use_worker("exec sleep 200");
  find<QAction>("optimize_and_save").trigger();
  auto& skip = find<QPushButton>("skip_job");
  ASSERT_TRUE(QTest::qWaitFor([&] { return skip.isVisible(); }, 60000));
  QTest::mouseClick(&skip, Qt::LeftButton);
  settle();
  EXPECT_THAT(notice(), HasSubstr("skipped"));
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx", "model.optimized.onnx"));
}

TEST_F(VerifyWindowTest, TheMenuSkipsVerifyingToo) {
  use_worker("exec sleep 200");
  auto& skip = find<QAction>("skip_verifying");
  EXPECT_FALSE(skip.isEnabled());
  find<QAction>("optimize_and_save").trigger();
  ASSERT_TRUE(QTest::qWaitFor([&] { return skip.isEnabled(); }, 60000));
  skip.trigger();
  EXPECT_FALSE(skip.isEnabled());
  settle();
  EXPECT_THAT(notice(), HasSubstr("skipped"));
}

TEST_F(VerifyWindowTest, APassOutsideThePresetCanBeTickedAndGivenAnOption) {
  customize();
  auto& passes = find<QTreeView>("passes");
  auto& version = find<QSpinBox>("opset.version");
  const QModelIndex opset = row_with(passes, "opset ≈");
  EXPECT_FALSE(passes.isExpanded(opset.parent()));
  click(passes, opset.parent());
  EXPECT_TRUE(passes.isExpanded(opset.parent()));
  toggle(passes, opset);
  find<QToolButton>("show_options").click();
  ASSERT_TRUE(version.isVisible());
  EXPECT_EQ(version.value(), 21);
  QTest::keyClick(&version, Qt::Key_Up);
  settle();
  trigger("apply");
  EXPECT_EQ(opset_version(model(), main_graph), 22);
}

}  // namespace
}  // namespace tare::ui
