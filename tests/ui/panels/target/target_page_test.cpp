#include "ui/panels/target/target_page.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTreeView>

#include "tests/ui/window_fixture.h"
#include "ui/graph/graph_page.h"
#include "ui/panels/target/target_findings_model.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

class TargetPageTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(R"(g (float[2, 2] x) => (float y) <float[2, 2] w = {1, 2, 3, 5}> {
      [stored] d = Det(w)
      [product] p = Mul(x, d)
      [computed] y = Det(p)
    })");
    press(QKeySequence("Ctrl+7"));
    settle();
  }

  void choose_target(const QString& name) {
    auto& targets = find<QComboBox>("target");
    targets.setCurrentIndex(targets.findText(name));
    emit targets.activated(targets.currentIndex());
    settle();
  }
  void choose_target_file(std::string_view text) {
    testing::write_file(folder_ / "mine.json", text);
    find<QPushButton>("target_file").click();
    choose_file(folder_ / "mine.json");
    settle();
  }
  std::string headline() { return find<QLabel>("target_headline").text().toStdString(); }
  QTreeView& findings() { return find<QTreeView>("target_findings"); }
  size_t marked() { return document().marks()->nodes.size(); }
};

TEST_F(TargetPageTest, ALongFindingTakesSeveralLines) {
  open_model(fmt::format(R"(<ir_version: 10, opset_import: ["" : 21, "custom" : 1]>
    g (float x) => (float y) {{
      y = custom.{}(x)
    }})",
                         std::string(90, 'A')));
  press(QKeySequence("Ctrl+7"));
  choose_target("qnn");
  const QModelIndex finding = findings().model()->index(0, 0);
  const QFontMetrics metrics = findings().fontMetrics();
  ASSERT_GT(metrics.horizontalAdvance(finding.data().toString()), findings().columnWidth(0));
  EXPECT_GE(findings().visualRect(finding).height(), 2 * metrics.height());
}

TEST_F(TargetPageTest, ListsAndMarksWhatTheChosenTargetLacks) {
  EXPECT_THAT(headline(), HasSubstr("nothing against"));
  EXPECT_EQ(marked(), 0);

  choose_target("tensorrt");
  EXPECT_EQ(window_->optimizer().recipe().target->name, "tensorrt");
  EXPECT_THAT(headline(), HasSubstr("will not run"));
  const QModelIndex finding = row_with(findings(), "Det is not among its operators");
  EXPECT_EQ(text_of(finding, TargetFindingsModel::count_field), "2");
  EXPECT_THAT(text_of(finding, TargetFindingsModel::cure_field), HasSubstr("fold"));
  const NodeId computed = testing::node_named(model(), "computed");
  EXPECT_THAT(document().marks()->nodes.at(computed).reason, HasSubstr("Will not run: Det"));
  EXPECT_EQ(marked(), 2);

  find<QCheckBox>("target_marks").click();
  EXPECT_EQ(marked(), 0);
  click(findings(), finding);
  click(findings(), row_with(findings(), "computed"));
  EXPECT_EQ(document().selection(), Selection(computed));
  EXPECT_TRUE(find<GraphPage>().isVisible());
}

TEST_F(TargetPageTest, ThePreviewHasTheCuresAndTheListFollowsTheModel) {
  choose_target("tensorrt");
  window_->optimizer().set_shown(true);
  EXPECT_FALSE(document().marks()->are_findings);
  window_->optimizer().apply();
  settle();
  EXPECT_EQ(text_of(row_with(findings(), "Will not run"), TargetFindingsModel::count_field), "1");
  EXPECT_EQ(marked(), 1);
  document().undo_stack().undo();
  settle();
  EXPECT_EQ(marked(), 2);
}

TEST_F(TargetPageTest, TakesAFileOrSaysWhatIsWrongWithIt) {
  choose_target_file(R"({"title": "Chip"})");
  EXPECT_THAT(find<QLabel>("target_problem").text().toStdString(), HasSubstr("\"version\""));
  EXPECT_EQ(window_->optimizer().recipe().target, &default_target());

  choose_target_file(R"({"title": "Chip", "version": "3", "operators": {"Det": {}}})");
  EXPECT_FALSE(find<QLabel>("target_problem").isVisible());
  EXPECT_EQ(find<QComboBox>("target").currentText(), "mine.json");
  EXPECT_EQ(headline(), "Chip 3 will not run this model.");
  EXPECT_TRUE(row_with(findings(), "Mul is not among its operators").isValid());
}

}  // namespace
}  // namespace tare::ui
