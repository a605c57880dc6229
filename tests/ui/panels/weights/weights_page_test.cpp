#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTextDocumentFragment>

#include "tests/support/hostile_names.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/row_view.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class WeightsPageTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    new QAbstractItemModelTester(table().model(),
                                 QAbstractItemModelTester::FailureReportingMode::Fatal, &table());
    open_model(wasteful_model);
    press(QKeySequence("Ctrl+4"));
  }

  QTreeView& table() const { return find<QTreeView>("weights"); }

  std::vector<std::string> names() const {
    std::vector<std::string> shown;
    for (int row = 0; row < table().model()->rowCount(); ++row) {
      shown.push_back(text_of(table().model()->index(row, 0), 0));
    }
    return shown;
  }

  void export_to(const std::filesystem::path& path) {
    QTest::mouseClick(&find<QPushButton>("export_weights"), Qt::LeftButton);
    choose_file(path);
  }
};

TEST_F(WeightsPageTest, SortsFiltersAndFollowsEdits) {
  EXPECT_THAT(names(), ElementsAre("w1", "w2", "b1", "b2"));
  table().sortByColumn(0, Qt::DescendingOrder);
  settle();
  EXPECT_THAT(names(), ElementsAre("w2", "w1", "b2", "b1"));
  QTest::keyClicks(&find<QLineEdit>("weights_filter"), "dupl");
  settle();
  EXPECT_THAT(names(), ElementsAre("w2", "b2"));
  EXPECT_EQ(find<QLabel>("weights_headline").text(), "2 of 4 tensors, 16.6 kB");
  trigger("apply");
  EXPECT_THAT(names(), ElementsAre());
}

TEST_F(WeightsPageTest, SaysWhenTheFilterLeavesNothing) {
  EXPECT_EQ(find<RowView>("weights").empty_text(), "");
  QTest::keyClicks(&find<QLineEdit>("weights_filter"), "no such weight");
  settle();
  EXPECT_EQ(find<RowView>("weights").empty_text(), "Nothing matches the filter.");
}

TEST_F(WeightsPageTest, SharesTheSelection) {
  click(table(), row_with(table(), "b1"));
  EXPECT_EQ(document().selection(), Selection(testing::value_named(model(), "b1")));
  document().select(testing::value_named(model(), "w2"));
  EXPECT_EQ(text_of(table().currentIndex(), 0), "w2");
  QTest::keyClick(&table(), Qt::Key_Return);
  EXPECT_FALSE(table().isVisible());
}

TEST_F(WeightsPageTest, ExportsTheRowsThatMatchTheFilter) {
  QTest::keyClicks(&find<QLineEdit>("weights_filter"), "b2");
  settle();
  export_to(folder_ / "table.csv");
  EXPECT_THAT(notice(), HasSubstr("Wrote 1 row"));
  EXPECT_EQ(testing::read_file(folder_ / "table.csv"),
            "name,type,shape,elements,bytes,status,layer,graph,readers,file\n"
            "b2,float32,64,64,256,duplicate,,main,1,model.onnx\n");
}

TEST_F(WeightsPageTest, TheMenuExportsTheTableWhileItShows) {
  trigger("export_table");
  choose_file(folder_ / "table.csv");
  EXPECT_THAT(notice(), HasSubstr("Wrote 4 rows"));
  press(QKeySequence("Ctrl+1"));
  EXPECT_FALSE(find<QAction>("export_table").isEnabled());
}

TEST_F(WeightsPageTest, NamesStayTextInCellsClipboardAndFile) {
  testing::write_file(folder_ / "names.onnx", testing::hostile_model_bytes());
  window_->open(folder_ / "names.onnx");
  settle();
  press(QKeySequence("Ctrl+4"));
  const QString tooltip = row_with(table(), "<b>x</b>").data(Qt::ToolTipRole).toString();
  EXPECT_EQ(QTextDocumentFragment::fromHtml(tooltip).toPlainText(), "<b>x</b>");

  table().selectAll();
  QTest::keyClick(&table(), Qt::Key_C, Qt::ControlModifier);
  const std::string copied = QApplication::clipboard()->text().toStdString();
  EXPECT_THAT(copied, HasSubstr("\n'=1+1\tuint8\t"));
  EXPECT_THAT(copied, Not(HasSubstr("\x1b")));
  export_to(folder_ / "table.csv");
  EXPECT_THAT(testing::read_file(folder_ / "table.csv"), HasSubstr("\n'=1+1,uint8,"));
}

}  // namespace
}  // namespace tare::ui
