#include <QAbstractButton>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTreeView>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Key;
using ::testing::SizeIs;
using Listing = std::map<std::string, std::string>;

class SaveAsTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(wasteful_model);
    trigger("save_as");
  }

  void type(const QString& field, const QString& text) {
    find<QLineEdit>(field).setText(text);
    settle();
  }

  void choose(const QString& storage) {
    find<QAbstractButton>(storage).click();
    settle();
  }

  Listing planned() {
    const QAbstractItemModel& files = *find<QTreeView>("planned_files").model();
    Listing listing;
    for (int row = 0; row < files.rowCount(); ++row)
      listing[text_of(files.index(row, 0), 0)] = text_of(files.index(row, 0), 3);
    return listing;
  }

  Listing written() {
    Listing listing;
    for (const std::string& name : folder_.names())
      listing[name] = count_text(file_size(folder_ / name)).toStdString();
    listing.erase("model.onnx");
    return listing;
  }

  bool can_save() {
    return std::ranges::any_of(dialog()->findChildren<QPushButton*>(), [](QPushButton* button) {
      return button->text() == "Save" && button->isEnabled();
    });
  }
};

TEST_F(SaveAsTest, ListsTheVeryFilesThatASplitWrites) {
  type("save_path", "parts");
  choose("storage_split");
  EXPECT_EQ(find<QLineEdit>("data_file_size").text().remove(' '), "10GiB");
  EXPECT_THAT(planned(), SizeIs(2));
  type("data_file_size", "20 kB");
  const Listing listing = planned();
  EXPECT_THAT(listing, SizeIs(3));
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));

  answer("Save");
  EXPECT_EQ(written(), listing);
  EXPECT_EQ(testing::checker_complaint(folder_ / "parts.onnx"), "");
  EXPECT_EQ(find<QLabel>("inspector_title").text(), "parts.onnx");
}

TEST_F(SaveAsTest, ALaterSaveKeepsTheChosenStorage) {
  type("save_path", "two.onnx");
  choose("storage_one_file");
  answer("Save");
  trigger("apply");
  trigger("save");
  EXPECT_EQ(file_size(folder_ / "two.onnx.data"), 16384);
}

TEST_F(SaveAsTest, OptimizeAndSaveKeepsTheChosenStorageUntilAnotherModelIsOpened) {
  type("save_path", "two.onnx");
  choose("storage_one_file");
  answer("Save");
  const QString promised = find<QLabel>("file_size_after").toolTip();
  trigger("optimize_and_save");
  EXPECT_EQ(exact_size_text(file_size(folder_ / "two.optimized.onnx") +
                            file_size(folder_ / "two.optimized.onnx.data")),
            promised);
  EXPECT_THAT(notice(), ::testing::HasSubstr("with its weights in two.optimized.onnx.data"));

  open_model(wasteful_model);
  trigger("optimize_and_save");
  EXPECT_THAT(folder_.names(), Contains("model.optimized.onnx"));
  EXPECT_FALSE(exists(folder_ / "model.optimized.onnx.data"));
}

TEST_F(SaveAsTest, MovesWeightsToOneDataFileAndBack) {
  type("save_path", "two.onnx");
  choose("storage_one_file");
  const Listing listing = planned();
  EXPECT_THAT(listing, ElementsAre(Key("two.onnx"), Key("two.onnx.data")));
  answer("Save");
  EXPECT_EQ(written(), listing);

  window_->open(folder_ / "two.onnx");
  settle();
  trigger("save_as");
  type("save_path", "one.onnx");
  EXPECT_THAT(planned(), Contains(Key("one.onnx.data")));
  choose("storage_embed");
  EXPECT_THAT(planned(), ElementsAre(Key("one.onnx")));
}

TEST_F(SaveAsTest, RefusesWhatCannotBeSavedBeforeWritingAnything) {
  type("save_path", "nowhere/model.onnx");
  EXPECT_FALSE(can_save());
  EXPECT_THAT(planned(), SizeIs(0));
  type("save_path", "");
  EXPECT_FALSE(can_save());
  type("save_path", "new.onnx");
  EXPECT_TRUE(can_save());
  choose("storage_split");
  type("data_file_size", "plenty");
  EXPECT_FALSE(can_save());
  answer("Cancel");
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));
}

TEST_F(SaveAsTest, EnterBeforeThePlanIsReadyStillAsksAboutReplacing) {
  testing::write_file(folder_ / "other.onnx", another_model());
  auto& path = find<QLineEdit>("save_path");
  path.setText("other.onnx");
  QTest::keyClick(&path, Qt::Key_Return);
  settle();
  EXPECT_EQ(testing::read_file(folder_ / "other.onnx"), another_model());
  find<QMessageBox>().defaultButton()->click();
  settle();
  EXPECT_EQ(testing::checker_complaint(folder_ / "other.onnx"), "");
}

}  // namespace
}  // namespace tare::ui
