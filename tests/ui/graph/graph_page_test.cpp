#include "ui/graph/graph_page.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QLineEdit>
#include <QListView>
#include <QSignalSpy>
#include <QTest>
#include <QThreadPool>
#include <QTreeView>
#include <latch>

#include <fmt/core.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/ir/editor.h"
#include "tests/support/models.h"
#include "tests/ui/graph/graph_view_fixture.h"
#include "ui/common/text.h"
#include "ui/graph/breadcrumb.h"
#include "ui/graph/graph_canvas.h"
#include "ui/graph/graph_tooltips.h"
#include "ui/graph/layer_model.h"
#include "ui/graph/minimap.h"
#include "ui/graph/search_bar.h"
#include "ui/jobs/pool_task.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

TEST_F(GraphView, TheMarkOpensAndFoldsALayerAndStaysUnderThePointer) {
  ASSERT_FALSE(is_open("net/h.2"));
  const QRectF folded = rect_of("net/h.2");
  const QPointF mark = folded.topLeft() + QPointF(9, 9);
  click(mark);
  EXPECT_TRUE(is_open("net/h.2"));
  EXPECT_FALSE(is_open("net/h.1"));
  EXPECT_EQ(rect_of("net/h.2").topLeft(), folded.topLeft());
  click(mark);
  EXPECT_EQ(rect_of("net/h.2"), folded);
}

TEST_F(GraphView, AModelWiderThanTheViewOpensAtItsInputWithTheKeyboardOnTheGraph) {
  std::string body = "first = Neg(x)";
  for (int i = 0; i < 30; ++i) body += fmt::format(" t{} = Neg(first)", i);
  find<QTreeView>("layer_tree").setFocus();
  open(testing::parse("g (float[2] x) => (float[2] t0) { " + body + " }"));
  EXPECT_TRUE(in_view(testing::value_named(*document_.model(), "x")));
  EXPECT_TRUE(canvas().hasFocus());
}

TEST_F(GraphView, ADoubleClickOpensALayerInPlace) {
  const QRectF folded = rect_of("net/h.2");
  QTest::mouseDClick(&canvas(), Qt::LeftButton, {}, folded.center().toPoint());
  settle();
  EXPECT_TRUE(is_open("net/h.2"));
  EXPECT_NEAR(rect_of("net/h.2").top(), folded.top(), 1);
  EXPECT_NEAR(rect_of("net/h.2").center().x(), folded.center().x(), 3);
}

TEST_F(GraphView, ExpandAllAndCollapseAllKeepTheSelectionInView) {
  reveal(node("/net/h.7/attn/Softmax"));
  const QRectF before = canvas().screen_rect(node("/net/h.7/attn/Softmax"));
  trigger("expand_all");
  EXPECT_TRUE(is_open("net/h.0/mlp/up"));
  EXPECT_EQ(canvas().screen_rect(node("/net/h.7/attn/Softmax")), before);
  trigger("collapse_all");
  EXPECT_FALSE(is_open("net"));
  EXPECT_TRUE(QRectF(canvas().rect()).contains(rect_of("net")));
}

TEST_F(GraphView, SearchingOpensTheLayersAroundTheChosenHit) {
  QTest::keyClick(&canvas(), Qt::Key_F, Qt::ControlModifier);
  auto& field = find<QLineEdit>();
  ASSERT_TRUE(field.hasFocus());
  QTest::keyClicks(&field, "softmax");
  settle();
  EXPECT_EQ(find<SearchBar>().findChild<QListView*>()->model()->rowCount(), 12);
  press(Qt::Key_Down, &field);
  press(Qt::Key_Down, &field);
  EXPECT_EQ(document_.selection(), Selection(node("/net/h.1/attn/Softmax")));

  // Enter comes before the hits do.
  QTest::keyClicks(&field, " h.9");
  press(Qt::Key_Return, &field);
  EXPECT_EQ(document_.selection(), Selection(node("/net/h.9/attn/Softmax")));
  EXPECT_TRUE(in_view(node("/net/h.9/attn/Softmax")));
  EXPECT_FALSE(is_open("net/h.9/mlp"));
  EXPECT_TRUE(field.hasFocus());
  press(Qt::Key_Escape, &field);
  EXPECT_TRUE(canvas().hasFocus());
  EXPECT_FALSE(field.isVisible());
}

TEST_F(GraphView, ClicksSelectNodesWeightRowsAndEdges) {
  const NodeId product = node("/net/h.3/mlp/up/MatMul");
  reveal(product);
  const QRectF card = canvas().screen_rect(product);
  const double zoom = canvas().navigator().camera().zoom;
  click({card.center().x(), card.bottom() - 10 * zoom});
  EXPECT_EQ(document_.selection(), Selection(document_.model()->node(product).inputs[1]));
  click({card.center().x(), card.bottom() + 10 * zoom});
  EXPECT_EQ(document_.selection(), Selection(document_.model()->node(product).outputs[0]));
  click({card.center().x(), card.top() + 6});
  EXPECT_EQ(document_.selection(), Selection(product));
  press(Qt::Key_Escape);
  EXPECT_EQ(document_.selection(), Selection());
}

TEST_F(GraphView, DraggingPansAndZoomKeepsThePointUnderThePointer) {
  const QRectF before = rect_of("net/h.1");
  const QPoint grip = before.center().toPoint();
  QTest::mousePress(&canvas(), Qt::LeftButton, {}, grip);
  QTest::mouseMove(&canvas(), grip + QPoint(40, 30));
  QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, grip + QPoint(40, 30));
  EXPECT_EQ(rect_of("net/h.1"), before.translated(40, 30));
  EXPECT_EQ(page_->session().selected(), Subject());

  const QPointF corner = rect_of("net/h.1").topLeft();
  QWheelEvent wheel(corner, {}, {}, {0, 240}, {}, Qt::ControlModifier, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&canvas(), &wheel);
  EXPECT_GT(rect_of("net/h.1").width(), before.width() * 1.3);
  EXPECT_EQ(rect_of("net/h.1").topLeft(), corner);
}

TEST_F(GraphView, KeysWalkAlongEdgesAcrossLayersAndOpenAndLeaveThem) {
  reveal(node("/net/h.0/ln_2/"));
  press(Qt::Key_Down);
  press(Qt::Key_Return);
  EXPECT_TRUE(is_open("net/h.0/mlp"));
  trigger("expand_all");
  reveal(node("/net/h.0/ln_2/"));
  press(Qt::Key_Down);
  EXPECT_EQ(document_.selection(), Selection(node("/net/h.0/mlp/up/MatMul")));
  press(Qt::Key_Up);
  EXPECT_EQ(document_.selection(), Selection(node("/net/h.0/ln_2/")));
  press(Qt::Key_Backspace);
  EXPECT_FALSE(is_open("net/h.0"));
}

TEST_F(GraphView, BackAndForwardReturnToThePlaceAndItsSelection) {
  EXPECT_FALSE(find<QAction>("back").isEnabled());
  const NodeId first = node("/net/h.1/attn/Softmax");
  const NodeId second = node("/net/h.8/mlp/Sigmoid");
  reveal(first);
  canvas().navigator().pan({50, 20});
  const QRectF place = canvas().screen_rect(first);
  reveal(second);
  trigger("collapse_all");
  trigger("back");
  EXPECT_EQ(document_.selection(), Selection(first));
  EXPECT_EQ(canvas().screen_rect(first), place);
  trigger("forward");
  EXPECT_EQ(document_.selection(), Selection(second));
}

TEST_F(GraphView, AnEditAndItsUndoKeepWhatIsOpenAndWhere) {
  const NodeId kept = node("/net/h.5/mlp/Sigmoid");
  reveal(kept);
  const QRectF place = canvas().screen_rect(kept);
  Editor editor(document_.model());
  const NodeId gone = node("/net/h.0/ln_1/");
  editor.replace_uses(editor.model().node(gone).outputs[0], editor.model().node(gone).inputs[0]);
  editor.remove_node(gone, "test");
  document_.apply(std::move(editor).finish().model, "Bypass");
  settle();
  EXPECT_FALSE(scene().nested_graph().spot(gone));
  EXPECT_EQ(canvas().screen_rect(kept), place);
  document_.undo_stack().undo();
  settle();
  EXPECT_TRUE(scene().nested_graph().spot(gone));
  EXPECT_EQ(canvas().screen_rect(kept), place);
  EXPECT_FALSE(is_open("net/h.4"));
}

TEST_F(GraphView, PreviewMarksShowOnNodesAndOnTheLayersThatHideThem) {
  const NodeId marked = node("/net/h.1/mlp/Sigmoid");
  const auto picture = [&] { return canvas().grab(rect_of("net/h.1").toRect()).toImage(); };
  const QImage plain = picture();
  document_.set_marks(
      std::make_shared<Marks>(Marks{{{marked, {Change::Action::removed, "dead"}}}}));
  EXPECT_NE(picture(), plain);
  EXPECT_EQ(look().mark_counts.at(layer("net/h.1").index).removed, 1U);
  EXPECT_EQ(look().mark_counts.at(layer("net/h.2").index).removed, 0U);
  reveal(marked);
  EXPECT_THAT(describe_hit(scene(), look(), {scene().nested_graph().spot(marked)}).toStdString(),
              HasSubstr("Would be removed: dead"));
}

TEST_F(GraphView, HighlightingDimsWhatIsNotUpstreamOrDownstream) {
  const auto dimmed = [&](const char* path) {
    return look().is_dimmed(scene().nested_graph().item(scene().nested_graph().spot(layer(path))));
  };
  click(rect_of("net/h.2").center());
  trigger("highlight_upstream");
  EXPECT_FALSE(dimmed("net/h.1"));
  EXPECT_TRUE(dimmed("net/h.3"));
  trigger("highlight_downstream");
  EXPECT_TRUE(dimmed("net/h.1"));
  EXPECT_FALSE(dimmed("net/h.3"));
  trigger("highlight_downstream");
  EXPECT_FALSE(dimmed("net/h.1"));
}

TEST_F(GraphView, TheTreeAndTheBreadcrumbFollowTheSelectionAndLeadToLayers) {
  auto& tree = find<QTreeView>("layer_tree");
  const QAbstractItemModelTester tester(tree.model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  reveal(node("/net/h.6/attn/Softmax"));
  EXPECT_EQ(tree.currentIndex().data().toString(), "attn");
  auto& breadcrumb = find<Breadcrumb>();
  ASSERT_EQ(breadcrumb.crumbs().size(), 4U);
  QTest::mouseClick(&breadcrumb, Qt::LeftButton, {}, breadcrumb.crumbs()[2].rect.center());
  settle();
  EXPECT_EQ(tree.currentIndex().data().toString(), "h.6");

  press(Qt::Key_Up, &tree);
  EXPECT_TRUE(in_view(scene().nested_graph().subject(layer("net/h.5"))));
  press(Qt::Key_Return, &tree);
  EXPECT_TRUE(is_open("net/h.5"));
}

TEST_F(GraphView, TheMinimapMovesTheViewAndHidesWhenAllIsInSight) {
  trigger("expand_all");
  Minimap& map = canvas().minimap();
  ASSERT_TRUE(map.isVisible());
  QTest::mouseClick(&map, Qt::LeftButton, {}, {map.width() / 2, map.height() * 3 / 4});
  EXPECT_NEAR(canvas().navigator().visible().center().y() / scene().bounds().height(), 0.76, 0.03);
  trigger("fit");
  EXPECT_FALSE(map.isVisible());
}

TEST_F(GraphView, ChoicesOfDrawingApplyAndAreRemembered) {
  trigger("horizontal");
  EXPECT_LT(rect_of("net/h.0").right(), rect_of("net/h.1").left());
  trigger("show_attributes");
  reveal(node("/net/h.0/attn/Transpose"));
  EXPECT_EQ(scene().card(look().selected).rows.at(0).name, "perm");
  EXPECT_EQ(GraphPage(document_).session().options(), scene().options());
}

TEST_F(GraphView, ACallLeadsToItsFunction) {
  open(testing::parse(R"(
    <ir_version: 10, opset_import: ["": 21, "f": 1]>
    g (float[4] x) => (float[4] y) { [call] t = f.Twice(x)
                                     y = f.Twice(t) }
    <domain: "f", opset_import: ["": 21]> Twice (i) => (o) { o = Abs(i) })"));
  trigger("collapse_all");
  reveal(node("call"));
  press(Qt::Key_Return);
  EXPECT_EQ(document_.selection(), Selection(document_.model()->functions()[0].body));
  EXPECT_TRUE(is_open("Functions/Twice"));
}

TEST_F(GraphView, TheContextMenuIsForWhatIsUnderThePointer) {
  reveal(node("/net/h.0/ln_1/"));
  document_.select({});
  const QSignalSpy requests(page_, &GraphPage::context_menu_requested);
  const QPoint point =
      (canvas().screen_rect(node("/net/h.0/ln_1/")).topLeft() + QPointF(20, 6)).toPoint();
  QContextMenuEvent event(QContextMenuEvent::Mouse, point, canvas().mapToGlobal(point));
  QApplication::sendEvent(&canvas(), &event);
  EXPECT_EQ(requests.size(), 1);
  EXPECT_EQ(document_.selection(), Selection(node("/net/h.0/ln_1/")));
}

TEST_F(GraphView, ExportViewWritesOnlyWhatIsInSight) {
  const testing::TempFolder folder;
  reveal(node("/net/h.6/attn/Softmax"));
  start_export("export_view", folder / "view");
  settle();
  const std::string svg = testing::read_file(folder / "view.svg");
  EXPECT_THAT(svg, HasSubstr(">Softmax<"));
  EXPECT_THAT(svg, ::testing::Not(HasSubstr(">h.0<")));
}

TEST_F(GraphView, ASecondExportDoesNotDropTheFirst) {
  const testing::TempFolder folder;
  // With its only thread taken, the pool starts neither before both have been asked for.
  QThreadPool& pool = *document_.jobs().findChild<QThreadPool*>();
  pool.waitForDone();
  pool.setMaxThreadCount(1);
  std::latch asked(1);
  start_task(pool, [&] { asked.wait(); });
  start_export("export_graph", folder / "first");
  start_export("export_view", folder / "second");
  asked.count_down();
  settle();
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("first.svg", "second.svg"));
}

TEST_F(GraphView, SelectingAHiddenNodeDuringARevealGoesToTheLayerThatHidesIt) {
  document_.reveal(node("/net/h.1/attn/Softmax"));
  document_.select(node("/net/h.9/attn/Softmax"));
  settle();
  EXPECT_FALSE(is_open("net/h.9"));
  EXPECT_TRUE(in_view(scene().nested_graph().subject(layer("net/h.9"))));
}

TEST_F(GraphView, AnotherModelStartsAfreshEvenWhileTheLastIsBeingLaidOut) {
  document_.reveal(node("/net/h.9/attn/Softmax"));
  open(testing::parse("g (float[2] x) => (float[2] y) { y = Relu(x) }"));
  EXPECT_EQ(scene().panel(root_layer)->cards.size(), 3U);
  EXPECT_FALSE(find<QAction>("back").isEnabled());
  open(nullptr);
  EXPECT_FALSE(page_->session().scene());
  EXPECT_FALSE(find<QAction>("expand_all").isEnabled());
  press(Qt::Key_Down);
  click({50, 50});
}

}  // namespace
}  // namespace tare::ui
