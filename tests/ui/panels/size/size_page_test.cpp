#include "ui/panels/size/size_page.h"

#include <QAbstractItemModelTester>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTextDocumentFragment>
#include <QToolTip>
#include <QTreeView>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/support/hostile_names.h"
#include "tests/support/stored_models.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/panels/size/cost_pane.h"
#include "ui/panels/size/memory_chart.h"
#include "ui/panels/size/rollup_chart.h"
#include "ui/treemap/treemap_view.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view open_batch_model = R"(
  g (float[batch,64] x) => (float[batch,64] y) <float[64,64] w1 = {1}, float[64,64] w2 = {1}> {
    [first] t = MatMul(x, w1)
    [second] y = MatMul(t, w2)
  })";

class SizePageTest : public WindowFixture {
 protected:
  enum View : uint8_t { treemap, breakdown, memory, cost };

  void show_view(View view) {
    press(QKeySequence("Ctrl+2"));
    find<QTabBar>("size_views").setCurrentIndex(view);
    settle();
  }

  std::string label(const QString& name) const { return find<QLabel>(name).text().toStdString(); }

  QPoint tile_of(const std::string& name) const {
    for (const Tile& tile : find<TreemapView>().tiles()) {
      if (tile.region.node->label == name) return tile.rect.center().toPoint();
    }
    throw std::runtime_error("no tile for " + name);
  }

  void click_item(SizeChart& chart, size_t item) {
    QTest::mouseClick(chart.childAt(chart.point_of(item)), Qt::LeftButton, {},
                      chart.point_of(item));
  }

  /// As the user reads it.
  static std::string tooltip_at(QWidget& widget, QPoint point) {
    QHelpEvent event(QEvent::ToolTip, point, widget.mapToGlobal(point));
    QApplication::sendEvent(&widget, &event);
    return QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().toStdString();
  }

  Selection weight(std::string_view name) { return testing::value_named(model(), name); }
};

TEST_F(SizePageTest, WeightsThatFitHalfPrecisionAreAFindingForFileSizeOnly) {
  std::string values = "0.5";
  for (int index = 1; index < 4096; ++index) values += ", " + std::to_string(index % 97);
  open_model("g (float[1,64] x) => (float[1,64] y) <float[64,64] w = {" + values +
             "}> { y = MatMul(x, w) }");
  show_view(treemap);
  QStringList texts;
  for (const QLabel* text : find<QFrame>("finding").findChildren<QLabel*>()) texts << text->text();
  EXPECT_THAT(texts, ::testing::IsSupersetOf({QString("exact"), QString("file size only")}));
  QTest::mouseClick(&find<QPushButton>("fix"), Qt::LeftButton);
  EXPECT_TRUE(window_->optimizer().runs(&find_pass("narrow")));
  EXPECT_FALSE(window_->optimizer().is_lossy());
}

TEST_F(SizePageTest, ACancelledEstimateSaysSoAndCanBeTriedAgain) {
  open_model(open_batch_model);
  show_view(cost);
  auto& costs = find<Costs>();
  // A cancel that comes too late lets the result through.
  while (!costs.failure()) {
    costs.choose_size("batch", 2);
    document().jobs().cancel_activity();
    settle();
  }
  EXPECT_FALSE(find<QTreeView>("costs").isVisible());
  QTest::mouseClick(find<CostPane>().findChild<QPushButton*>(), Qt::LeftButton);
  settle();
  EXPECT_TRUE(find<QTreeView>("costs").isVisible());
}

TEST_F(SizePageTest, FixOpensThePreviewAndApplyingItChangesTheStory) {
  open_model(wasteful_model);
  show_view(treemap);
  EXPECT_THAT(label("size_headline"), HasSubstr("16.6\u00a0kB is stored twice"));
  EXPECT_EQ(label("finding_title"), "Duplicate weights");

  QTest::mouseClick(&find<QPushButton>("fix"), Qt::LeftButton);
  settle();
  EXPECT_TRUE(window_->optimizer().shown());
  EXPECT_EQ(weights(model()).size(), 4);
  trigger("apply");
  EXPECT_EQ(weights(model()).size(), 2);
  EXPECT_THAT(label("size_headline"), Not(HasSubstr("stored twice")));
  trigger("undo");
  EXPECT_THAT(label("size_headline"), HasSubstr("stored twice"));
}

TEST_F(SizePageTest, FixAllPreviewsTheTotalThatItPromises) {
  open_model(wasteful_model);
  show_view(treemap);
  QTest::mouseClick(&find<QPushButton>("fix_all"), Qt::LeftButton);
  settle();
  const uint64_t previewed = window_->optimizer().preview()->outcome.after.file_bytes;
  EXPECT_THAT(find<QLabel>("findings_summary").toolTip().toStdString(),
              HasSubstr("→ " + exact_size_text(previewed).toStdString()));
}

TEST_F(SizePageTest, FixAllKeepsNamesAndItsPassesEndWithItsPreview) {
  Optimizer& optimizer = window_->optimizer();
  const std::vector<const Pass*> chosen = optimizer.recipe().passes;
  for (const char* ending : {"preview", "apply", "optimize_and_save", "reload"}) {
    SCOPED_TRACE(ending);
    open_model(wasteful_model);
    show_view(treemap);
    EXPECT_THAT(window_->findChildren<QLabel*>("finding_title"),
                ::testing::Contains(::testing::Property(&QLabel::text, "Long names")));
    QTest::mouseClick(&find<QPushButton>("fix_all"), Qt::LeftButton);
    settle();
    EXPECT_FALSE(optimizer.runs(&find_pass("shorten-names")));
    EXPECT_NE(optimizer.recipe().passes, chosen);
    trigger(ending);
    EXPECT_EQ(optimizer.recipe().passes, chosen);
    document().open(nullptr);
  }
}

TEST_F(SizePageTest, TheTreemapSharesTheSelection) {
  open_model(wasteful_model);
  show_view(treemap);
  auto& map = find<TreemapView>();
  QTest::mouseClick(&map, Qt::LeftButton, {}, tile_of("w2"));
  EXPECT_EQ(document().selection(), weight("w2"));
  EXPECT_THAT(tooltip_at(map, tile_of("w2")), HasSubstr("Duplicates: 16.4 kB"));

  document().select(testing::node_named(model(), "first"));
  ASSERT_TRUE(map.marked());
  EXPECT_EQ(map.marked()->label, "w1");
  QTest::mouseDClick(&map, Qt::LeftButton, {}, tile_of("w1"));
  EXPECT_FALSE(find<SizePage>().isVisible());
}

TEST_F(SizePageTest, ChartsHaveTooltipsAndAClickSelects) {
  open_model(open_batch_model);
  show_view(breakdown);
  auto& bars = find<RollupChart>();
  const size_t duplicates =
      std::ranges::find(bars.bars(), "Duplicates", &SizeBar::label) - bars.bars().begin();
  EXPECT_THAT(tooltip_at(bars, bars.point_of(duplicates)), HasSubstr("After all fixes: 0 bytes"));
  click_item(bars, duplicates);
  EXPECT_EQ(document().selection(), weight("w2"));
  QTest::mouseClick(&find<QAbstractButton>("by_operator"), Qt::LeftButton);
  EXPECT_EQ(bars.bars().front().label, "MatMul");

  show_view(memory);
  auto& live = find<MemoryChart>();
  EXPECT_THAT(tooltip_at(live, live.point_of(1)), HasSubstr("second"));
  click_item(live, 1);
  EXPECT_EQ(document().selection(), Selection(testing::node_named(model(), "second")));
}

TEST_F(SizePageTest, InputSizesDriveMemoryAndCostEverywhere) {
  auto& costs = find<QTreeView>("costs");
  const QAbstractItemModelTester tester(costs.model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  open_model(open_batch_model);
  show_view(memory);
  EXPECT_EQ(label("pane_weights_before"), "32.8 kB");
  EXPECT_EQ(label("pane_weights_after"), "16.4 kB");
  const std::string previewed = label("run_memory_after");

  show_view(cost);
  EXPECT_EQ(text_of(row_with(costs, "first"), 2), "4.1 k");
  QTest::keyClicks(&find<QLineEdit>("input_size"), "000");
  settle();
  EXPECT_EQ(text_of(row_with(costs, "first"), 2), "4.1 M");
  EXPECT_EQ(text_of(row_with(costs, "Whole model"), 2), "8.2 M");
  click(costs, row_with(costs, "first"));
  auto& details = find<QTreeView>("details");
  EXPECT_EQ(text_of(row_with(details, "Activations"), 1), "256.0 kB");

  show_view(memory);
  EXPECT_NE(label("run_memory_after"), previewed);
  EXPECT_EQ(label("run_memory_before"), label("pane_memory_before"));
}

TEST_F(SizePageTest, WhatDependsOnTheDataIsUnknownAndSumsAreLowerBounds) {
  open_model(R"(
    g (float[4,8] x, bool[4] chosen) => (float[?,8] y) <float[8,8] w = {1}> {
      [first] t = MatMul(x, w)
      [choice] rows = Compress<axis = 0>(t, chosen)
      [second] y = MatMul(rows, w)
    })");
  show_view(cost);
  auto& costs = find<QTreeView>("costs");
  EXPECT_EQ(text_of(row_with(costs, "first"), 2), "256");
  EXPECT_EQ(text_of(row_with(costs, "second"), 2), "unknown");
  EXPECT_EQ(text_of(row_with(costs, "Whole model"), 2), "at least 256");
  click(costs, row_with(costs, "second"));
  EXPECT_EQ(text_of(row_with(find<QTreeView>("details"), "Multiply-adds"), 1), "unknown");

  show_view(memory);
  EXPECT_THAT(label("pane_memory_before"), HasSubstr("≥"));
  EXPECT_THAT(label("pane_weights_before"), Not(HasSubstr("≥")));
}

TEST_F(SizePageTest, NamesStayText) {
  testing::write_file(folder_ / "<b>.onnx", testing::hostile_model_bytes());
  window_->open(folder_ / "<b>.onnx");
  settle();
  show_view(treemap);
  for (const std::string_view name : testing::hostile_names) {
    EXPECT_THAT(tooltip_at(find<TreemapView>(), tile_of(std::string(name))),
                HasSubstr(display(name).toStdString()));
  }
  show_view(breakdown);
  QTest::mouseClick(&find<QAbstractButton>("by_operator"), Qt::LeftButton);
  settle();
  EXPECT_THAT(tooltip_at(find<RollupChart>(), find<RollupChart>().point_of(0)), HasSubstr("<u>Op"));
  show_view(memory);
  EXPECT_THAT(tooltip_at(find<MemoryChart>(), find<MemoryChart>().point_of(0)),
              HasSubstr("<i>layer"));
  EXPECT_EQ(find<QLineEdit>("input_size").accessibleName(), "<b>x</b>");
  for (const QLabel* each : find<SizePage>().findChildren<QLabel*>()) {
    if (each->isWindow()) continue;  // The tooltip.
    EXPECT_EQ(each->textFormat(), Qt::PlainText) << each->text().toStdString();
  }
}

TEST_F(SizePageTest, AModelWithoutItsDataFileSaysSo) {
  testing::write_external_model(folder_ / "model.onnx", {{"absent.bin"}, {"absent.bin", 4096}});
  window_->open(folder_ / "model.onnx");
  settle();
  show_view(treemap);
  EXPECT_TRUE(find<QLabel>("findings_summary").isVisible());
  EXPECT_THAT(label("findings_summary"), HasSubstr("weights are missing"));
}

}  // namespace
}  // namespace tare::ui
