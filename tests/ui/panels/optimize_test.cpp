#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPaintEvent>
#include <QPushButton>
#include <QTabWidget>
#include <QTreeView>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/duplicates_page.h"
#include "ui/panels/preview_pane.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class OptimizeTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    for (const char* name : {"duplicates", "changes", "passes", "details"}) {
      new QAbstractItemModelTester(find<QTreeView>(name).model(),
                                   QAbstractItemModelTester::FailureReportingMode::Fatal,
                                   find<QTreeView>(name).model());
    }
    open_model(wasteful_model);
    customize();
  }

  QTreeView& duplicates() {
    find<QTabWidget>("pages").setCurrentWidget(&find<DuplicatesPage>());
    return find<QTreeView>("duplicates");
  }

  std::vector<std::string> weight_names() {
    std::vector<std::string> names;
    for (const ValueId weight : weights(model())) names.push_back(model().value(weight).name);
    return names;
  }
};

TEST_F(OptimizeTest, DuplicatesComeLargestFirstAndCanBeSortedAndFiltered) {
  QTreeView& view = duplicates();
  const auto first = [&] { return view.model()->index(0, 0); };
  EXPECT_THAT(find<QLabel>("duplicates_headline").text().toStdString(), HasSubstr("16.6 kB"));
  EXPECT_EQ(text_of(first(), 2), "float32 64×64");
  EXPECT_EQ(text_of(first(), 3), "2");
  EXPECT_EQ(text_of(first(), 4), "16.4 kB");
  EXPECT_EQ(text_of(row_with(view, "w2"), 1), "main");
  EXPECT_EQ(text_of(row_with(view, "w2"), 2), "second");

  view.sortByColumn(4, Qt::AscendingOrder);
  EXPECT_EQ(text_of(first(), 0), "b1");
  QTest::keyClicks(find<DuplicatesPage>().findChild<QLineEdit*>(), "W2");
  EXPECT_EQ(view.model()->rowCount(), 1);
  EXPECT_EQ(text_of(first(), 0), "w1");
}

TEST_F(OptimizeTest, ClickingACopyGoesToItInTheGraph) {
  click(duplicates(), row_with(duplicates(), "w2").siblingAtColumn(1));
  EXPECT_EQ(document().selection(), Selection(testing::value_named(model(), "w2")));
  EXPECT_EQ(find<QTabWidget>("pages").currentIndex(), 0);
}

TEST_F(OptimizeTest, AnUntickedGroupStays) {
  toggle(duplicates(), row_with(duplicates(), "w1"));
  EXPECT_EQ(row_with(duplicates(), "w2").data(Qt::CheckStateRole), Qt::Unchecked);
  trigger("apply");
  EXPECT_THAT(weight_names(), ElementsAre("w1", "w2", "b1"));
}

TEST_F(OptimizeTest, AnUntickedCopyStays) {
  toggle(duplicates(), row_with(duplicates(), "b2"));
  EXPECT_EQ(row_with(duplicates(), "b1").data(Qt::CheckStateRole), Qt::PartiallyChecked);
  EXPECT_TRUE(find<DuplicatesPage>().isVisible());
  trigger("apply");
  EXPECT_THAT(weight_names(), ::testing::Contains("b2"));
}

TEST_F(OptimizeTest, APreviewRowCanBeUntickedAndTickedAgain) {
  trigger("preview");
  auto& changes = find<QTreeView>("changes");
  const NodeId dead = testing::node_named(model(), "dead");
  toggle(changes, row_with(changes, "dead"));
  EXPECT_EQ(row_with(changes, "dead").data(Qt::CheckStateRole), Qt::Unchecked);
  EXPECT_FALSE(document().marks()->nodes.contains(dead));
  EXPECT_EQ(find<QLabel>("nodes_after").text(), "5");

  toggle(changes, row_with(changes, "dead"));
  EXPECT_TRUE(document().marks()->nodes.contains(dead));
  EXPECT_EQ(find<QLabel>("nodes_after").text(), "4");
}

TEST_F(OptimizeTest, EveryRegisteredPassIsListedAndCanBeLeftOut) {
  auto& passes = find<QTreeView>("passes");
  size_t listed = 0;
  for (int group = 0; group < passes.model()->rowCount(); ++group)
    listed += passes.model()->rowCount(passes.model()->index(group, 0));
  EXPECT_EQ(listed, all_passes().size());
  EXPECT_THAT(text_of(row_with(passes, "dedup"), 2), HasSubstr("−16."));
  EXPECT_EQ(find<QComboBox>("presets").currentText(), "identical");

  toggle(passes, row_with(passes, "dedup"));
  EXPECT_EQ(find<QComboBox>("presets").currentIndex(), -1);
  trigger("apply");
  EXPECT_EQ(weight_names().size(), 4);
  EXPECT_EQ(model().node_count(), 4);
}

TEST_F(OptimizeTest, AGroupOfPassesIsTickedAtOnceUnlessItIsLossy) {
  auto& passes = find<QTreeView>("passes");
  window_->optimizer().set_passes(find_preset("lossless").passes);
  toggle(passes, row_with(passes, "Simplify"));
  EXPECT_EQ(find<QComboBox>("presets").currentText(), "simplify");
  EXPECT_FALSE(row_with(passes, "Lossy").data(Qt::CheckStateRole).isValid());

  window_->optimizer().set_passes(find_preset("int8").passes);
  EXPECT_TRUE(passes.isExpanded(row_with(passes, "Lossy")));
  EXPECT_FALSE(passes.isExpanded(row_with(passes, "Lossless")));
}

TEST_F(OptimizeTest, ThePreviewShowsTheWholeReasonOfTheCurrentRow) {
  trigger("preview");
  click(find<QTreeView>("changes"), row_with(find<QTreeView>("changes"), "w2"));
  EXPECT_EQ(find<QLabel>("preview_footnote").text(), "w2: same bytes as w1");
}

TEST_F(OptimizeTest, ALongListOfLesserChangesStartsFolded) {
  std::string dead_nodes;
  for (int i = 0; i < 30; ++i) dead_nodes += "idle" + std::to_string(i) + " = Relu(x)\n";
  open_model(R"(g (float[1,64] x) => (float[1,64] y) <float[64,64] a = {1}, float[64,64] b = {1}> {
    t = MatMul(x, a)
    y = MatMul(t, b))" +
             dead_nodes + "}");
  trigger("preview");
  auto& changes = find<QTreeView>("changes");
  const auto is_open = [&](const char* pass) {
    return changes.isExpanded(row_with(changes, pass));
  };
  EXPECT_FALSE(is_open("prune"));
  EXPECT_TRUE(is_open("dedup"));

  auto& filter = *find<PreviewPane>().findChild<QLineEdit*>();
  filter.setText("e");
  EXPECT_TRUE(is_open("prune"));
  filter.clear();
  EXPECT_FALSE(is_open("prune"));

  changes.expand(row_with(changes, "prune"));
  toggle(changes, row_with(changes, "b"));
  EXPECT_TRUE(is_open("prune"));
}

TEST_F(OptimizeTest, AFusedAttentionBlockIsListedBeforeWhatItLeavesOver) {
  open_model(R"(g (float[1,4,16] q, float[1,4,16] k, float[1,4,16] v) => (float[1,4,16] y)
    <int64[4] split = {1, 4, 2, 8}, int64[3] join = {1, 4, 16}> {
      qs = Reshape(q, split)
      ks = Reshape(k, split)
      vs = Reshape(v, split)
      qh = Transpose<perm = [0, 2, 1, 3]>(qs)
      kh = Transpose<perm = [0, 2, 3, 1]>(ks)
      vh = Transpose<perm = [0, 2, 1, 3]>(vs)
      scores = MatMul(qh, kh)
      shares = Softmax<axis = -1>(scores)
      mixed = MatMul(shares, vh)
      turned = Transpose<perm = [0, 2, 1, 3]>(mixed)
      y = Reshape(turned, join)
    })");
  window_->optimizer().set_runs(&find_pass("attention"), true);
  trigger("preview");
  const QAbstractItemModel& changes = *find<QTreeView>("changes").model();
  EXPECT_EQ(text_of(changes.index(0, 0), 0), "attention");
  EXPECT_THAT(text_of(changes.index(0, 0, changes.index(0, 0)), 3), HasSubstr("2 heads"));
}

TEST_F(OptimizeTest, TheNotesOfPassesAreShown) {
  open_model(R"(<ir_version: 7, opset_import: ["" : 13]>
    g (float[1,64] x) => (float[1,64] y) <float[64,64] w = {1}> { y = MatMul(x, w) })");
  EXPECT_FALSE(find<QLabel>("pass_notes").isVisible());
  window_->optimizer().set_passes(find_preset("int4").passes);
  window_->optimizer().set_option("int4.form", "dequantize");
  settle();
  EXPECT_TRUE(find<QLabel>("pass_notes").isVisible());
  EXPECT_THAT(find<QLabel>("pass_notes").text().toStdString(), HasSubstr("opset"));
}

TEST_F(OptimizeTest, OnlyWhatThePassesDeriveCountsAsRebuilt) {
  open_model(R"(g (float[1,64] x) => (float[1,64] y) <float[64,32] a = {1}, float[32,64] b = {-1}> {
    t = MatMul(x, a)
    y = MatMul(t, b)
  })");
  EXPECT_THAT(find<QLabel>("rebuilt_caveat").text().toStdString(), HasSubstr("8.2 kB"));
  trigger("apply");
  EXPECT_FALSE(find<QLabel>("rebuilt_caveat").isVisible());
}

TEST_F(OptimizeTest, TheFirstScreenSaysWhyTheModelIsLarge) {
  auto& headline = find<QLabel>("first_headline");
  EXPECT_TRUE(headline.isVisible());
  EXPECT_THAT(headline.text().toStdString(), HasSubstr("16.6 kB is stored twice"));
  find<QPushButton>("explain_size").click();
  EXPECT_TRUE(find<QLabel>("size_headline").isVisible());
}

TEST_F(OptimizeTest, ANewRecipeRepaintsEveryRow) {
  struct PaintWatch : QObject {
    QRegion painted;
    bool eventFilter(QObject*, QEvent* event) override {
      if (event->type() == QEvent::Paint) painted += static_cast<QPaintEvent*>(event)->region();
      return false;
    }
  } watch;
  QTreeView& view = duplicates();
  view.expandAll();
  settle();
  view.viewport()->installEventFilter(&watch);
  window_->optimizer().set_kept({testing::value_named(model(), "b2")}, true);
  const QRect last_copy = view.visualRect(row_with(view, "b2"));
  EXPECT_TRUE(QTest::qWaitFor([&] { return watch.painted.contains(last_copy); }));
}

TEST_F(OptimizeTest, APreviewOfAnEarlierRecipeCannotBeApplied) {
  window_->optimizer().set_passes({});
  EXPECT_FALSE(find<QAction>("apply").isEnabled());
  window_->optimizer().apply();
  settle();
  EXPECT_FALSE(document().modified());
}

}  // namespace
}  // namespace tare::ui
