#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTreeView>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/models/folder_rows_model.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class FolderDialogTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    write_model(wasteful_model, "a.onnx");
    write_model(wasteful_model, "b.onnx");
  }

  void open_folder() {
    window_->open(folder_.path());
    settle();
  }
  void choose_variants() {
    auto& goals = find<QComboBox>("folder_goal");
    goals.setCurrentIndex(goals.findText("Transformers.js", Qt::MatchContains));
  }
  std::string result_of(const char* file) {
    return text_of(row_with(find<QTreeView>("folder_results"), file),
                   FolderRowsModel::result_field);
  }
  std::string summary() { return find<QLabel>("folder_summary").text().toStdString(); }
};

TEST_F(FolderDialogTest, OptimizesEachModelAndSaysWhichFailed) {
  testing::write_file(folder_ / "0.onnx", "not a model");
  open_folder();
  trigger("optimize_and_save");
  EXPECT_EQ(result_of("a.optimized.onnx"), "waiting");
  EXPECT_LE(dialog()->width(), 1366);
  EXPECT_LE(dialog()->height(), 700);
  answer("Start");
  EXPECT_THAT(result_of("0.optimized.onnx"), HasSubstr("failed: cannot read"));
  EXPECT_EQ(result_of("b.optimized.onnx"), "saved, verified");
  EXPECT_THAT(summary(), HasSubstr("all verified; 1 failed"));
  answer("Close");
  EXPECT_TRUE(row_with(find<QTreeView>("listed_models"), "b.optimized.onnx").isValid());
}

TEST_F(FolderDialogTest, WritesTheVariantsOfTheTickedModelsAndReplacesOnlyIfAsked) {
  open_folder();
  testing::write_file(folder_ / "a_q4.onnx", another_model());
  toggle(find<QTreeView>("listed_models"), row_with(find<QTreeView>("listed_models"), "b.onnx"));
  trigger("optimize_all");
  choose_variants();
  answer("Start");
  EXPECT_THAT(folder_.names(), ElementsAre("a.onnx", "a_fp16.onnx", "a_q4.onnx", "a_q4f16.onnx",
                                           "a_quantized.onnx", "b.onnx"));
  EXPECT_THAT(result_of("a_q4.onnx"), HasSubstr("exists already"));
  EXPECT_EQ(testing::read_file(folder_ / "a_q4.onnx"), another_model());

  find<QCheckBox>("folder_overwrite").click();
  answer("Start");
  EXPECT_EQ(result_of("a_q4.onnx"), "saved, verified");
}

TEST_F(FolderDialogTest, ClosingARunStopsItAndKeepsTheTable) {
  open_folder();
  trigger("optimize_all");
  choose_variants();
  find<QLineEdit>("folder_destination").setText("web");
  QTest::keyClick(dialog(), Qt::Key_Return);
  QTest::keyClick(dialog(), Qt::Key_Escape);
  settle();
  ASSERT_TRUE(dialog());
  EXPECT_EQ(result_of("b_q4f16.onnx"), "cancelled");
  EXPECT_FALSE(exists(folder_ / "web/b_q4f16.onnx"));
}

TEST_F(FolderDialogTest, SaysSoIfVerificationIsOff) {
  open_folder();
  trigger("verify_on_save");
  trigger("optimize_all");
  answer("Start");
  EXPECT_EQ(result_of("a.optimized.onnx"), "saved, not verified");
}

}  // namespace
}  // namespace tare::ui
