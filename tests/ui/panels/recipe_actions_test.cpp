#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>

#include "core/pipeline/registry.h"
#include "tests/support/programs.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

class RecipeActionsTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(wasteful_model);
  }

  /// A lossy preset with an option, a kept weight, and an option of a pass that does not run.
  void choose() {
    Optimizer& optimizer = window_->optimizer();
    optimizer.set_passes(find_preset("int8").passes);
    optimizer.set_option("int8.keep", "w1");
    optimizer.set_option("opset.version", "22");
    optimizer.set_kept({testing::value_named(model(), "b2")}, true);
    settle();
  }

  uint64_t previewed_bytes() { return window_->optimizer().preview()->outcome.after.file_bytes; }
};

TEST_F(RecipeActionsTest, ASavedRecipeGivesTheSameResultWhenLoaded) {
  choose();
  const uint64_t bytes = previewed_bytes();
  trigger("save_recipe");
  choose_file(folder_ / "mine.json");
  open_model(wasteful_model);
  ASSERT_NE(previewed_bytes(), bytes);

  trigger("load_recipe");
  choose_file(folder_ / "mine.json");
  EXPECT_THAT(notice(), HasSubstr("It is lossy"));
  EXPECT_EQ(previewed_bytes(), bytes);
  EXPECT_EQ(find<QComboBox>("presets").currentText(), "int8 (lossy)");
  EXPECT_EQ(find<QLineEdit>("int8.keep").text(), "w1");
  EXPECT_FALSE(document().modified());
}

TEST_F(RecipeActionsTest, TheCopiedCommandHasTheInputs) {
  QTest::keyClicks(&find<QLineEdit>("inputs_source"), "my samples\r");
  trigger("copy_command");
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
              ::testing::ContainsRegex("--preset identical --inputs '.*my samples'"));
}

TEST_F(RecipeActionsTest, ANameThatALoadedRecipeKeepsCanBeTickedAgain) {
  Optimizer& optimizer = window_->optimizer();
  optimizer.set_recipe({.passes = optimizer.recipe().passes, .keep = {.globs = {"b*"}}});
  const ValueId b1 = testing::value_named(model(), "b1");
  optimizer.set_kept({b1}, false);
  EXPECT_FALSE(optimizer.keeps(b1));
  EXPECT_TRUE(optimizer.keeps(testing::value_named(model(), "b2")));
}

TEST_F(RecipeActionsTest, AMistypedRecipeNamesTheKeyAndChangesNothing) {
  testing::write_file(folder_ / "bad.json", R"({"version": 1, "pases": ["dedup"]})");
  trigger("load_recipe");
  choose_file(folder_ / "bad.json");
  EXPECT_THAT(notice(), HasSubstr("pases"));
  EXPECT_EQ(find<QComboBox>("presets").currentText(), "identical");
}

TEST_F(RecipeActionsTest, TheCopiedCommandWritesWhatThePreviewPromised) {
  choose();
  trigger("copy_command");
  const std::string command = QApplication::clipboard()->text().toStdString();
  const std::string folder = testing::program("tare").parent_path();
  const testing::ProgramRun run =
      testing::run_program("/bin/sh", {"-c", "PATH=\"$0\"; " + command, folder});
  ASSERT_EQ(run.status, 0) << command << run.error;
  EXPECT_EQ(file_size(folder_ / "model.optimized.onnx"), previewed_bytes());
}

}  // namespace
}  // namespace tare::ui
