#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QTest>
#include <QToolButton>

#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "tests/support/stored_models.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/panels/collection/collection_page.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// All three hold one weight of 16,384 bytes, and the decoders a second.
class CollectionTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    write_model(R"(
      g (float[1,64] input_ids) => (float[1,64] logits, float[1,64] "present.0.key")
      <float[64,64] embed = {1}, float[64,64] head = {2}> {
        "present.0.key" = MatMul(input_ids, embed)
        logits = MatMul("present.0.key", head)
        [dead] unused = Relu(input_ids)
      })",
                "decoder_model.onnx");
    write_model(R"(
      g (float[1,64] input_ids, float[1,64] "past_key_values.0.key")
      => (float[1,64] logits, float[1,64] "present.0.key")
      <float[64,64] embed = {1}, float[64,64] lm_head = {2}> {
        key = MatMul(input_ids, embed)
        "present.0.key" = Add(key, "past_key_values.0.key")
        logits = MatMul("present.0.key", lm_head)
      })",
                "decoder_with_past_model.onnx");
    write_model(R"(
      g (float[1,64] audio) => (float[1,64] states) <float[64,64] w = {1}> {
        states = MatMul(audio, w)
      })",
                "encoder_model.onnx");
    for (const char* name : {"listed_models", "common_weights", "combined_changes"}) {
      new QAbstractItemModelTester(
          view(name).model(), QAbstractItemModelTester::FailureReportingMode::Fatal, window_.get());
    }
  }

  void open_folder() {
    window_->open(folder_.path());
    settle();
    ASSERT_TRUE(find<CollectionPage>().isVisible()) << notice();
  }

  QAbstractItemView& view(const char* name) { return find<QAbstractItemView>(name); }
  QModelIndex listed(const char* name) { return row_with(view("listed_models"), name); }
  std::string label(const char* name) { return find<QLabel>(name).text().toStdString(); }

  std::vector<std::string> first_column(const char* name) {
    const QAbstractItemModel& rows = *view(name).model();
    std::vector<std::string> texts(rows.rowCount());
    for (int row = 0; std::string & text : texts) text = text_of(rows.index(row++, 0), 0);
    return texts;
  }

  std::map<std::string, QString> promised_files() {
    std::map<std::string, QString> sizes;
    const QAbstractItemModel& rows = *view("combined_files").model();
    for (int row = 0; row < rows.rowCount(); ++row) {
      sizes.emplace(text_of(rows.index(row, 0), 0), rows.index(row, 3).data().toString());
    }
    return sizes;
  }
};

TEST_F(CollectionTest, ListsAFolderWithTheDuplicatesBetweenItsModels) {
  trigger("open_folder");
  choose_file(folder_.path());
  EXPECT_THAT(
      first_column("listed_models"),
      ElementsAre("decoder_model.onnx", "decoder_with_past_model.onnx", "encoder_model.onnx"));
  EXPECT_THAT(label("collection_headline"), AllOf(HasSubstr("3 models"), HasSubstr("49.2 kB")));
  EXPECT_EQ(text_of(listed("decoder_model.onnx"), 3), "32.8 kB");
  EXPECT_THAT(first_column("common_weights"), ElementsAre("embed", "head"));
  EXPECT_EQ(text_of(row_with(view("common_weights"), "lm_head"), 1),
            "decoder_with_past_model.onnx");

  toggle(view("listed_models"), listed("encoder_model.onnx"));
  EXPECT_FALSE(document().model());
  EXPECT_THAT(label("collection_headline"), AllOf(HasSubstr("2 models"), HasSubstr("32.8 kB")));
  find<QLineEdit>("collection_filter").setText("LM_");
  EXPECT_THAT(first_column("common_weights"), ElementsAre("head"));
}

TEST_F(CollectionTest, ListsSeveralFilesThatAreChosenOrDropped) {
  trigger("open");
  find<QFileDialog>().setDirectory(from_path(folder_.path()));
  choose_file(R"("decoder_model.onnx" "encoder_model.onnx")");
  EXPECT_THAT(first_column("listed_models"),
              ElementsAre("decoder_model.onnx", "encoder_model.onnx"));
  trigger("close");
  EXPECT_FALSE(find<CollectionPage>().isVisible());

  create_directory(folder_ / "old");
  copy(folder_ / "encoder_model.onnx", folder_ / "old");
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(from_path(folder_ / "encoder_model.onnx")),
                QUrl::fromLocalFile(from_path(folder_ / "old"))});
  QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_.get(), &enter);
  QApplication::sendEvent(window_.get(), &drop);
  settle();
  EXPECT_THAT(first_column("listed_models"),
              ElementsAre("encoder_model.onnx", "old/encoder_model.onnx"));
  // Two models of one name cannot go into one folder.
  EXPECT_THAT(label("combine_notes"), HasSubstr("encoder_model.onnx"));
  EXPECT_FALSE(find<QAction>("save_combined").isEnabled());
}

TEST_F(CollectionTest, MergesTheDecodersToThePromisedSize) {
  open_folder();
  trigger("merge_decoders");
  EXPECT_EQ(find<QComboBox>("no_past").currentText(), "decoder_model.onnx");
  EXPECT_EQ(find<QComboBox>("with_past").currentText(), "decoder_with_past_model.onnx");
  EXPECT_TRUE(view("combined_changes").isVisible());
  EXPECT_EQ(text_of(row_with(view("combined_changes"), "dead"), 2), "Remove node");
  const QString promised = find<QLabel>("combined_size_after").toolTip();
  EXPECT_EQ(folder_.names().size(), 3);

  trigger("save_combined");
  const std::filesystem::path merged = folder_ / "decoder_model_merged.onnx";
  EXPECT_THAT(notice(), AllOf(HasSubstr("Saved decoder_model_merged.onnx"), HasSubstr("Verified")));
  EXPECT_EQ(exact_size_text(file_size(merged)), promised);
  EXPECT_EQ(testing::checker_complaint(merged), "");
  EXPECT_EQ(listed("decoder_model_merged.onnx").data(Qt::CheckStateRole), Qt::Unchecked);

  testing::write_file(merged, another_model());
  trigger("save_combined");
  answer("Cancel");
  EXPECT_EQ(testing::read_file(merged), another_model());
  trigger("save_combined");
  answer("Replace");
  QTest::mouseClick(&find<QPushButton>("notice_offer"), Qt::LeftButton);
  settle();
  ASSERT_EQ(document().path(), merged);
  EXPECT_EQ(weights(model()).size(), 2);
}

TEST_F(CollectionTest, AnUntickedChangeIsNotMade) {
  open_folder();
  trigger("merge_decoders");
  QAbstractItemView& changes = view("combined_changes");
  toggle(changes, row_with(changes, "dead"));
  EXPECT_EQ(row_with(changes, "dead").data(Qt::CheckStateRole), Qt::Unchecked);
  trigger("save_combined");
  EXPECT_NO_THROW(
      testing::node_named(*testing::open_model(folder_ / "decoder_model_merged.onnx"), "dead"));
}

TEST_F(CollectionTest, SharesWeightsInTheChosenFolderToThePromisedSizes) {
  const testing::TempFolder out;
  open_folder();
  trigger("share_weights");
  find<QToolButton>("choose_target").click();
  choose_file(out.path());
  const std::map<std::string, QString> promised = promised_files();
  EXPECT_EQ(promised.size(), 4);

  trigger("save_combined");
  EXPECT_THAT(notice(), AllOf(HasSubstr("Saved 3 models"), HasSubstr("Verified"),
                              HasSubstr(out.path().string())));
  std::map<std::string, QString> written;
  for (const std::string& name : out.names()) written[name] = count_text(file_size(out / name));
  EXPECT_EQ(written, promised);

  window_->open(out.path());
  settle();
  EXPECT_THAT(first_column("common_weights"), ::testing::IsEmpty());
}

TEST_F(CollectionTest, SaysWhatIsMissingInsteadOfSaving) {
  open_folder();
  trigger("merge_decoders");
  toggle(view("listed_models"), listed("decoder_with_past_model.onnx"));
  EXPECT_THAT(label("combine_notes"), HasSubstr("Choose the decoder"));
  toggle(view("listed_models"), listed("encoder_model.onnx"));
  EXPECT_THAT(label("combine_notes"), HasSubstr("at least two"));
  EXPECT_THAT(promised_files(), ::testing::IsEmpty());
  EXPECT_FALSE(find<QAction>("save_combined").isEnabled());
}

TEST_F(CollectionTest, OpensAListedModelAndListsWhatWasSavedOfIt) {
  open_folder();
  click(view("listed_models"), listed("decoder_model.onnx"));
  ASSERT_EQ(document().path(), folder_ / "decoder_model.onnx");
  EXPECT_FALSE(find<QAction>("save_combined").isEnabled());
  trigger("apply");
  trigger("back_to_list");
  answer("Save");
  EXPECT_TRUE(find<CollectionPage>().isVisible());
  EXPECT_EQ(text_of(listed("decoder_model.onnx"), 1), "2");
}

TEST_F(CollectionTest, ListsWhatWasExportedWhileTheUserWasAway) {
  open_folder();
  write_model("g (float[1] x) => (float[1] y) { t = Relu(x) y = Neg(t) }", "encoder_model.onnx");
  emit qApp->applicationStateChanged(Qt::ApplicationActive);
  settle();
  EXPECT_EQ(text_of(listed("encoder_model.onnx"), 1), "2");
  EXPECT_THAT(label("collection_headline"), HasSubstr("32.8 kB"));
}

TEST_F(CollectionTest, AModelThatCannotBeReadIsListedWithTheCauseAndLeftOut) {
  testing::write_file(folder_ / "<b>page.onnx", "<!DOCTYPE html><html></html>");
  open_folder();
  EXPECT_EQ(text_of(listed("<b>page.onnx"), 3), "cannot be read");
  EXPECT_THAT(listed("<b>page.onnx").data(Qt::ToolTipRole).toString().toStdString(),
              HasSubstr("&lt;b&gt;page.onnx"));
  EXPECT_THAT(label("collection_headline"), HasSubstr("3 models"));
}

TEST_F(CollectionTest, NeitherAnEmptyFolderNorACancelCostsTheOpenModel) {
  window_->open(folder_ / "decoder_model.onnx");
  settle();
  trigger("apply");
  const testing::TempFolder empty;
  window_->open(empty.path());
  settle();
  EXPECT_THAT(notice(), HasSubstr(empty.path().string()));
  window_->open(folder_.path());
  settle();
  answer("Cancel");
  EXPECT_TRUE(document().modified());
  EXPECT_FALSE(find<QAction>("back_to_list").isEnabled());
}

TEST_F(CollectionTest, AsksBeforeLossyModelsReplaceTheirSources) {
  open_folder();
  trigger("share_weights");
  find<QToolButton>("choose_target").click();
  choose_file(folder_.path());
  auto& presets = find<QComboBox>("combine_presets");
  presets.setCurrentText("int8 (lossy)");
  emit presets.activated(presets.currentIndex());
  settle();
  const uint64_t before = folder_.bytes();
  trigger("save_combined");
  EXPECT_THAT(find<QMessageBox>().text().toStdString(), HasSubstr("with a lossy result"));
  EXPECT_EQ(folder_.bytes(), before);
  answer("Replace");
  EXPECT_THAT(notice(), AllOf(HasSubstr("Saved 3 models"), HasSubstr("lost in int8")));
}

TEST_F(CollectionTest, ClosingDuringASaveLetsItFinish) {
  open_folder();
  find<QAction>("save_combined").trigger();
  window_->close();
  EXPECT_TRUE(window_->isVisible());
  settle();
  EXPECT_FALSE(window_->isVisible());
  EXPECT_TRUE(exists(folder_ / "decoder_model_merged.onnx"));
}

}  // namespace
}  // namespace tare::ui
