// What the window asks and says when a save follows lossy passes or edits by hand.

#include <QLineEdit>
#include <QMessageBox>

#include "core/edits/hand_edits.h"
#include "core/pipeline/registry.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class LossySaveTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(R"(g (float[n,64] x) => (float[n,64] y) <float[64,64] w = {1}> {
      t = MatMul(x, w)
      [act] y = LeakyRelu<alpha = 0.5>(t)
      dead = Abs(x)
    })");
    original_ = testing::read_file(source_);
  }
  void TearDown() override { qunsetenv("TARE_WORKER"); }

  void choose(std::string_view pass) {
    window_->optimizer().set_passes({&find_pass(pass)});
    settle();
  }
  void apply(std::string_view pass) {
    choose(pass);
    trigger("apply");
  }
  bool is_asked() const {
    const auto* box = qobject_cast<QMessageBox*>(dialog());
    return box != nullptr && box->text().contains("with a lossy result");
  }
  bool source_is_intact() const { return testing::read_file(source_) == original_; }

  const std::filesystem::path source_ = folder_ / "model.onnx";
  std::string original_;
};

TEST_F(LossySaveTest, SaveAsksOnceBeforeItReplacesTheSource) {
  apply("int8");
  press(QKeySequence::Save);
  ASSERT_TRUE(is_asked());
  answer("Cancel");
  EXPECT_TRUE(source_is_intact());
  EXPECT_TRUE(document().modified());

  trigger("save");
  answer("Replace");
  EXPECT_FALSE(source_is_intact());
  EXPECT_THAT(notice(), AllOf(HasSubstr(", lossy\n"), HasSubstr("Verified as lossy")));
  apply("prune");
  trigger("save");
  EXPECT_FALSE(document().modified());
}

TEST_F(LossySaveTest, AnUndoneLossyPassAsksNothing) {
  apply("int8");
  trigger("undo");
  apply("prune");
  trigger("save");
  EXPECT_FALSE(document().modified());
}

TEST_F(LossySaveTest, ClosingAsksTooAndGoesOnAfterTheSave) {
  apply("int8");
  trigger("close");
  answer("Save");
  ASSERT_TRUE(is_asked());
  answer("Save As…");
  find<QLineEdit>("save_path").setText("small.onnx");
  answer("Save");
  EXPECT_TRUE(source_is_intact());
  EXPECT_TRUE(exists(folder_ / "small.onnx"));
  EXPECT_FALSE(document().model());
}

TEST_F(LossySaveTest, TheSourceIsStillKnownAfterASaveElsewhere) {
  choose("int8");
  trigger("optimize_and_save");
  trigger("save_as");
  find<QLineEdit>("save_path").setText("model.onnx");
  answer("Save");
  QMetaObject::invokeMethod(find<QMessageBox>().defaultButton(), "click");
  settle();
  EXPECT_TRUE(is_asked());
  EXPECT_TRUE(source_is_intact());
}

TEST_F(LossySaveTest, OptimizeAndSaveAsksWhenItIsSentToTheSource) {
  testing::write_file(folder_ / "model.optimized.onnx", another_model());
  choose("int8");
  trigger("optimize_and_save");
  answer("Save As…");
  choose_existing_file(source_);
  EXPECT_TRUE(is_asked());
  EXPECT_TRUE(source_is_intact());
}

TEST_F(LossySaveTest, APartAsksToo) {
  apply("int8");
  trigger("extract");
  answer("Save As…");
  choose_existing_file(source_);
  EXPECT_TRUE(is_asked());
  EXPECT_TRUE(source_is_intact());
}

TEST_F(LossySaveTest, WithoutAVerdictTheSourceStaysUnlessVerifyingIsOff) {
  apply("int8");
  qputenv("TARE_WORKER", (folder_ / "none").c_str());
  trigger("save");
  answer("Replace");
  EXPECT_THAT(notice(), AllOf(HasSubstr("was not saved"), HasSubstr("is missing")));
  EXPECT_TRUE(source_is_intact());

  trigger("verify_on_save");
  trigger("save");
  answer("Replace");
  EXPECT_THAT(notice(), HasSubstr("turned off"));
  EXPECT_FALSE(source_is_intact());
}

TEST_F(LossySaveTest, TheVerdictAndTheSavingCountFromTheOpenedFile) {
  apply("fp16");
  choose("prune");
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr(size_text(original_.size()).toStdString() + " →"),
                              HasSubstr("lost in fp16"), HasSubstr("Verified as lossy")));
}

TEST_F(LossySaveTest, AModelThatAnEditChangedIsNotCalledIdentical) {
  Progress progress;
  const NodeId act = testing::node_named(model(), "act");
  document().apply(set_attribute(document().model(), act, "alpha", "0.1", progress).model, "Edit");
  settle();
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("Saved model.optimized.onnx"),
                              HasSubstr("differ from those of the file as it was opened")));
}

}  // namespace
}  // namespace tare::ui
