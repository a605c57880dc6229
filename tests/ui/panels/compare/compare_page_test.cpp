#include "ui/panels/compare/compare_page.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QPushButton>
#include <QTreeView>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/graph/graph_canvas.h"
#include "ui/panels/compare/linked_graphs.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

class ComparePageTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    for (const char* name : {"differences", "layer_changes"}) {
      new QAbstractItemModelTester(find<QTreeView>(name).model(),
                                   QAbstractItemModelTester::FailureReportingMode::Fatal,
                                   &find<QTreeView>(name));
    }
  }

  GraphSession& side(size_t index) const { return find<LinkedGraphs>().session(index); }
  const Model& model_on(size_t index) const { return *side(index).document().model(); }
  GraphCanvas& canvas(int index) const {
    for (GraphCanvas* each : find<LinkedGraphs>().findChildren<GraphCanvas*>()) {
      if (each->accessibleName().startsWith(index == 0 ? "Left" : "Right")) return *each;
    }
    throw std::runtime_error("no such canvas");
  }
  QTreeView& differences() const { return find<QTreeView>("differences"); }
  std::string headline() const { return find<QLabel>("compare_headline").text().toStdString(); }

  void compare_with(const std::filesystem::path& path) {
    trigger("compare_with");
    choose_file(path);
  }

  std::string message() const {
    QStringList texts;
    for (const QLabel* label : find<ComparePage>().findChildren<QLabel*>()) {
      if (label->isVisible()) texts << label->text();
    }
    return texts.join('\n').toStdString();
  }
};

TEST_F(ComparePageTest, ShowsNowAgainstAsOpened) {
  open_model(wasteful_model);
  press(QKeySequence("Ctrl+5"));
  EXPECT_THAT(message(), HasSubstr("Nothing has changed"));

  trigger("apply");
  EXPECT_THAT(headline(), HasSubstr("differences, −16."));
  EXPECT_EQ(text_of(row_with(differences(), "2 weights removed"), 2), "−16.6 kB");
  EXPECT_EQ(text_of(row_with(find<QTreeView>("layer_changes"), "Whole model"), 4), "−16.6 kB");
  const NodeId dead = testing::node_named(model_on(0), "dead");
  EXPECT_EQ(side(0).document().marks()->nodes.at(dead).action, Change::Action::removed);
  click(differences(), row_with(differences(), "dead"));
  EXPECT_EQ(side(0).document().selection(), Selection(dead));

  trigger("undo");
  EXPECT_THAT(message(), HasSubstr("Nothing has changed"));
}

TEST_F(ComparePageTest, LinksTheViewsOfTwoFiles) {
  open_model(R"(g (float[1,64] x) => (float[1,64] y) <float[64,64] w = {1}> {
                  [product] y = MatMul(x, w)
                })");
  compare_with(write_model(R"(g (float[1,64] x) => (float[1,64] y) <float[64,64] kernel = {1}> {
                                [extra] t = Relu(x)
                                [product] y = MatMul(t, kernel)
                              })",
                           "other.onnx"));
  EXPECT_TRUE(row_with(differences(), "1 weight renamed or moved").isValid());
  const NodeId extra = testing::node_named(model_on(1), "extra");
  EXPECT_EQ(side(1).document().marks()->nodes.at(extra).action, Change::Action::added);

  const NodeId left = testing::node_named(model_on(0), "product");
  const NodeId right = testing::node_named(model_on(1), "product");
  const QPointF heading = canvas(1).screen_rect(right).topLeft() + QPointF(12, 8);
  QTest::mouseClick(&canvas(1), Qt::LeftButton, {}, heading.toPoint());
  EXPECT_EQ(side(0).document().selection(), Selection(left));
  EXPECT_EQ(document().selection(), Selection(left));

  canvas(1).navigator().zoom(2);
  canvas(1).navigator().centre_on(
      canvas(1).navigator().camera().to_scene(canvas(1).screen_rect(right).center()));
  EXPECT_DOUBLE_EQ(canvas(0).navigator().camera().zoom, canvas(1).navigator().camera().zoom);
  EXPECT_NEAR(canvas(0).screen_rect(left).top(), canvas(1).screen_rect(right).top(), 2);

  QTest::mouseClick(&find<QAbstractButton>("compare_swap"), Qt::LeftButton);
  settle();
  EXPECT_TRUE(row_with(differences(), "1 node removed").isValid());
}

TEST_F(ComparePageTest, AFileThatIsNoModelSaysWhyAndLosesNothing) {
  open_model(wasteful_model);
  testing::write_file(folder_ / "empty.onnx", "");
  compare_with(folder_ / "empty.onnx");
  EXPECT_THAT(message(), HasSubstr("empty.onnx"));
  compare_with(folder_ / "model.onnx");
  EXPECT_EQ(headline(), "The same graph and weights");
}

}  // namespace
}  // namespace tare::ui
