#include <QClipboard>
#include <QContextMenuEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QTabWidget>
#include <QTreeView>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/panels/inspector/operator_docs.h"
#include "ui/panels/inspector/value_grid.h"
#include "ui/panels/inspector/weight_panes.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

class InspectorTest : public WindowFixture {
 protected:
  QTreeView& details() { return find<QTreeView>("details"); }
  std::string detail(const QString& name) { return text_of(row_with(details(), name), 1); }
  std::string label(const QString& name) { return find<QLabel>(name).text().toStdString(); }
  std::string figure(const QString& name) {
    return find<StatisticsPane>().findChild<QLabel*>(name)->text().toStdString();
  }

  template <typename Pane>
  void show_tab() {
    auto& tabs = find<QTabWidget>("inspector_tabs");
    ASSERT_TRUE(tabs.isTabVisible(tabs.indexOf(&find<Pane>())));
    tabs.setCurrentWidget(&find<Pane>());
    settle();
  }
};

/// Each byte is the low byte of its own offset.
class CountingPayload : public Payload {
 public:
  explicit CountingPayload(uint64_t size) : Payload(size) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    bytes_read += out.size();
    for (std::byte& byte : out) byte = static_cast<std::byte>(offset++);
  }

  mutable std::atomic<uint64_t> bytes_read = 0;
};

TEST_F(InspectorTest, ShowsTheModelWhileNothingIsSelected) {
  open_model(wasteful_model);
  EXPECT_EQ(detail("IR version"), "10");
  EXPECT_EQ(detail("ai.onnx"), "21");
  EXPECT_EQ(detail("x"), "float32 1×64");
}

TEST_F(InspectorTest, ShowsANodeUnderItsSchemaNamesAndFollowsLinks) {
  open_model(wasteful_model);
  select_node("second");
  EXPECT_EQ(label("inspector_title"), "MatMul");
  EXPECT_EQ(detail("A"), "u");
  EXPECT_TRUE(row_with(details(), "A").siblingAtColumn(2).data(Qt::DecorationRole).isValid());
  EXPECT_THAT(find<OperatorDocs>().toPlainText().toStdString(), HasSubstr("Matrix product"));

  click(details(), row_with(details(), "A").siblingAtColumn(1));
  EXPECT_EQ(label("inspector_title"), "u");
  EXPECT_EQ(detail("Type"), "float32 1×64");
  EXPECT_EQ(detail("Made by"), "shift");
}

TEST_F(InspectorTest, ShowsAWeightWithItsReadersAndDuplicates) {
  open_model(wasteful_model);
  select_value("w2");
  EXPECT_EQ(detail("Size"), "16.4 kB");
  EXPECT_EQ(detail("Stored"), "in model.onnx");
  EXPECT_EQ(detail("MatMul"), "second");
  EXPECT_EQ(text_of(row_with(details(), "w1").parent(), 0), "Duplicates");
}

TEST_F(InspectorTest, SummarizesAWeightsValues) {
  open_model(R"(g (float[2,3] x) => (float[2,3] y) <float[2,3] w = {0, 0, -2, 6, inf, nan}> {
    y = Add(x, w) })");
  select_value("w");
  show_tab<StatisticsPane>();
  EXPECT_EQ(figure("minimum"), "-2");
  EXPECT_EQ(figure("maximum"), "6");
  EXPECT_EQ(figure("mean"), "1");
  EXPECT_EQ(figure("zeros"), "2");
  EXPECT_EQ(figure("nans"), "1");
  EXPECT_EQ(figure("infinities"), "1");
  show_tab<HeatMapPane>();
  EXPECT_EQ(label("heat_map_caption"), "As a 2 × 3 matrix");
  show_tab<ValuesPane>();
  QTest::keyClicks(&find<QLineEdit>("value_index"), "1, 0");
  settle();
  EXPECT_EQ(find<ValueGrid>().current_text(), "6");

  select_value("y");
  EXPECT_TRUE(details().isVisible());
}

TEST_F(InspectorTest, DrawsWeightsThatHaveNoRange) {
  open_model(R"(g (float[1] x) => (float[1] y)
    <float scalar = {0}, float[2] lost = {nan, nan}, double[2] huge = {-1.7e308, 1.7e308}> {
    y = Relu(x) })");
  for (const auto& [name, minimum] :
       {std::pair("scalar", "0"), {"lost", "–"}, {"huge", "-1.7e+308"}}) {
    select_value(name);
    show_tab<HeatMapPane>();
    show_tab<ValuesPane>();
    show_tab<StatisticsPane>();
    EXPECT_EQ(figure("minimum"), minimum);
  }
}

TEST_F(InspectorTest, TheValueTableReadsOnlyWhatIsInView) {
  constexpr int64_t count = 5'000'000'000;
  const auto payload = std::make_shared<CountingPayload>(count);
  ValueGrid grid(document().jobs());
  grid.resize(300, 200);
  grid.show();
  grid.set_tensor(make_tensor(ElementType::uint8, {count}, PayloadPtr(payload)));
  QTest::keyClick(&grid, Qt::Key_End);
  settle();
  EXPECT_EQ(grid.current_text().toInt(), (count - 1) % 256);
  ASSERT_TRUE(grid.go_to("3000000077"));
  settle();
  EXPECT_EQ(grid.current_text(), "77");
  EXPECT_FALSE(grid.go_to("5000000000"));
  EXPECT_LT(payload->bytes_read, 1000);
}

TEST_F(InspectorTest, CopiesAllOfALongValue) {
  const std::string text(9000, 'a');
  open_model(R"(<ir_version: 8, opset_import: ["" : 17], metadata_props: ["labels": ")" + text +
             R"("]> g (float[1] x) => (float[1] y) { y = Relu(x) })");
  details().setCurrentIndex(row_with(details(), "labels"));
  QContextMenuEvent event(QContextMenuEvent::Mouse, {5, 5}, {5, 5});
  QApplication::sendEvent(details().viewport(), &event);
  auto* menu = details().findChild<QMenu*>();
  ASSERT_NE(menu, nullptr);
  menu->actions().front()->trigger();
  menu->close();
  EXPECT_EQ(QApplication::clipboard()->text().toStdString(), text);
}

TEST_F(InspectorTest, MarkupInANameStaysText) {
  open_model(R"(g (float[1] x) => (float[1] "<b>y</b>") { "<b>y</b>" = Relu(x) })");
  select_value("<b>y</b>");
  EXPECT_EQ(row_with(details(), "Name").siblingAtColumn(1).data(Qt::ToolTipRole),
            plain_tooltip("<b>y</b>"));
  trigger("remove_output");
  int showing = 0;
  for (const QLabel* shown : window_->findChildren<QLabel*>()) {
    if (!shown->text().contains("<b>y</b>")) continue;
    EXPECT_EQ(shown->textFormat(), Qt::PlainText);
    ++showing;
  }
  EXPECT_GE(showing, 2);
}

}  // namespace
}  // namespace tare::ui
