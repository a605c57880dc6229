// Another program changes the files of the open model.

#include <QLineEdit>
#include <QPushButton>
#include <QTest>

#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/support/stored_models.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::string_view second_export = "g (float[1] x) => (float[1] y) { [fresh] y = Relu(x) }";

class DiskChangeTest : public WindowFixture {
 protected:
  void open_and_edit() {
    open_model(wasteful_model);
    trigger("apply");
    edited_ = document().model();
  }

  void open_with_data_file() {
    testing::write_file(folder_ / "weights.bin", testing::counting_floats(2048));
    testing::write_external_model(folder_ / "model.onnx",
                                  {{"weights.bin"}, {"weights.bin", 4096, 1024, false}});
    window_->open(folder_ / "model.onnx");
    settle();
  }

  /// As a careful exporter does, which leaves the old file readable to those who have it open.
  void export_by_renaming() {
    std::filesystem::rename(write_model(second_export, "next"), folder_ / "model.onnx");
  }

  NoticeBar& bar() { return find<NoticeBar>("disk_notice"); }
  QPushButton& offer() { return *bar().findChild<QPushButton*>("notice_offer"); }

  std::string awaited_warning() {
    EXPECT_TRUE(QTest::qWaitFor([this] { return bar().isVisible(); }, 30'000));
    return bar().text().toStdString();
  }

  void accept_offer() {
    QTest::mouseClick(&offer(), Qt::LeftButton);
    settle();
  }

  void expect_edits_kept() {
    EXPECT_EQ(document().model(), edited_);
    EXPECT_TRUE(window_->isWindowModified());
    EXPECT_TRUE(find<QAction>("undo").isEnabled());
  }

  size_t weights_on_disk(std::string_view name) {
    return weights(*testing::open_model(folder_ / name)).size();
  }

  Snapshot edited_;
};

TEST_F(DiskChangeTest, OffersToReloadEachNewExport) {
  open_model(wasteful_model);
  export_by_renaming();
  EXPECT_THAT(awaited_warning(), HasSubstr("model.onnx has changed on disk"));
  EXPECT_EQ(model().node_count(), 5);
  EXPECT_EQ(offer().text(), "Reload");
  accept_offer();
  EXPECT_EQ(model().node_count(), 1);
  EXPECT_FALSE(bar().isVisible());

  write_model(wasteful_model);
  awaited_warning();
  press(Qt::Key_F5);
  EXPECT_EQ(model().node_count(), 5);
  EXPECT_FALSE(bar().isVisible());
}

TEST_F(DiskChangeTest, ReloadingSavesEditsBesideTheNewExportAndNeverOverIt) {
  open_and_edit();
  export_by_renaming();
  EXPECT_THAT(awaited_warning(), HasSubstr("unsaved changes are still here"));
  accept_offer();
  answer("Cancel");
  expect_edits_kept();

  accept_offer();
  answer("Save As…");
  find<QLineEdit>("save_path").setText("mine.onnx");
  answer("Save");
  EXPECT_EQ(weights_on_disk("mine.onnx"), 2);
  EXPECT_EQ(document().path(), folder_ / "model.onnx");
  EXPECT_EQ(model().node_count(), 1);
}

TEST_F(DiskChangeTest, SaveAsksBeforeOverwritingANewExport) {
  open_and_edit();
  export_by_renaming();
  trigger("save");
  answer("Cancel");
  EXPECT_EQ(weights_on_disk("model.onnx"), 0);
  trigger("save");
  answer("Replace");
  EXPECT_EQ(weights_on_disk("model.onnx"), 2);
  EXPECT_FALSE(bar().isVisible());
}

TEST_F(DiskChangeTest, AShortenedSourceIsNamedAndNothingIsWrittenFromIt) {
  open_and_edit();
  std::filesystem::resize_file(folder_ / "model.onnx", 100);
  EXPECT_THAT(awaited_warning(), AllOf(HasSubstr("model.onnx"), HasSubstr("no longer read")));
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("was not saved"), HasSubstr("model.onnx has changed")));
  EXPECT_THAT(folder_.names(), ::testing::ElementsAre("model.onnx"));
  expect_edits_kept();

  trigger("undo");
  EXPECT_TRUE(bar().isVisible());
}

TEST_F(DiskChangeTest, ADeletedModelCanBeSavedAgain) {
  open_model(wasteful_model);
  const std::string original = testing::read_file(folder_ / "model.onnx");
  std::filesystem::remove(folder_ / "model.onnx");
  EXPECT_THAT(awaited_warning(), HasSubstr("model.onnx was deleted"));
  EXPECT_FALSE(offer().isVisible());
  trigger("save");
  EXPECT_EQ(testing::dump(testing::read_file(folder_ / "model.onnx")), testing::dump(original));
  EXPECT_FALSE(bar().isVisible());
}

TEST_F(DiskChangeTest, ADeletedDataFileIsNamedAndItsWeightsAreSavedAgain) {
  open_with_data_file();
  std::filesystem::remove(folder_ / "weights.bin");
  EXPECT_THAT(awaited_warning(), HasSubstr("weights.bin was deleted"));
  trigger("save");
  EXPECT_EQ(testing::weight_data(testing::open_model(folder_ / "model.onnx"), "w1"),
            testing::counting_floats(1024, 1024));
  EXPECT_FALSE(bar().isVisible());
}

TEST_F(DiskChangeTest, AChangedDataFileIsNamedAndTheModelFileStays) {
  // Not `regenerate`, after which these weights would be a Range and need no file.
  window_->optimizer().set_passes({&find_pass("prune")});
  open_with_data_file();
  trigger("apply");
  edited_ = document().model();
  const std::string original = testing::read_file(folder_ / "model.onnx");
  testing::write_file(folder_ / "weights.bin", testing::counting_floats(4096, 7));
  EXPECT_THAT(awaited_warning(), HasSubstr("weights.bin has changed on disk"));
  trigger("save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("was not saved"), HasSubstr("weights.bin")));
  EXPECT_EQ(testing::read_file(folder_ / "model.onnx"), original);
  expect_edits_kept();
}

TEST_F(DiskChangeTest, OffersToReloadWhenAMissingDataFileArrives) {
  testing::write_external_model(folder_ / "model.onnx", {{"weights.bin"}});
  window_->open(folder_ / "model.onnx");
  settle();
  testing::write_file(folder_ / "weights.bin", testing::counting_floats(1024));
  awaited_warning();
  accept_offer();
  EXPECT_FALSE(model().origin().data_missing);
}

TEST_F(DiskChangeTest, AfterOptimizingOffersTheOriginalThatWasExportedAgain) {
  open_model(wasteful_model);
  trigger("optimize_and_save");
  EXPECT_FALSE(bar().isVisible());
  write_model(second_export);
  awaited_warning();
  EXPECT_EQ(offer().text(), "Open model.onnx");
  accept_offer();
  EXPECT_EQ(model().node_count(), 1);
}

TEST_F(DiskChangeTest, TheWindowsOwnSavesAreNoNews) {
  open_with_data_file();
  for (const char* action : {"apply", "save", "undo", "save"}) {
    trigger(action);
    EXPECT_FALSE(dialog()) << action;
    EXPECT_FALSE(bar().isVisible()) << action;
  }
  EXPECT_EQ(weights_on_disk("model.onnx"), 2);
}

}  // namespace
}  // namespace tare::ui
