// Time and error on the graph, and the way from a culprit to a saved model.

#include "ui/panels/measure/measure_pane.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/support/outlier_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"
#include "ui/graph/graph_tooltips.h"
#include "ui/graph/layer_model.h"
#include "ui/models/culprits_model.h"
#include "ui/panels/compare/compare_page.h"
#include "ui/panels/compare/linked_graphs.h"
#include "ui/panels/measure/culprit_list.h"
#include "ui/panels/measure/verify_dialog.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class MeasurePaneTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(testing::outlier_model());
  }

  void choose_int8() {
    window_->optimizer().set_passes(find_preset("int8").passes);
    settle();
  }
  void push(QPushButton& button) {
    QTest::mouseClick(&button, Qt::LeftButton);
    settle();
  }

  template <typename Owner>
  CulpritList& culprits() {
    return *find<Owner>().template findChild<CulpritList*>();
  }
  template <typename Owner>
  std::string verdict() {
    return find<Owner>().template findChild<QLabel*>("verdict")->text().toStdString();
  }
  static QPushButton& first_button(CulpritList& list) {
    const QModelIndex cell = list.model()->index(0, CulpritsModel::button_field);
    return *list.indexWidget(cell)->findChild<QPushButton*>();
  }

  std::string status() { return find<QLabel>("measure_status").text().toStdString(); }
  const Appearance& look() { return find<GraphPage>().session().appearance(); }
  NodeId planted() { return testing::node_named(model(), testing::outlier_node); }
  double layer_figure(const QString& name) {
    return look().measured().of(LayerModel::layer(row_with(find<QTreeView>("layer_tree"), name)));
  }
};

TEST_F(MeasurePaneTest, ColoursByTimeAndMeasuresAgainAfterAnEdit) {
  trigger("colour_by_weight");
  press(QKeySequence("Ctrl+T"));
  EXPECT_FALSE(find<QAction>("colour_by_weight").isChecked());
  EXPECT_EQ(find<QComboBox>("colouring").currentText(), "By time");
  EXPECT_THAT(status(), HasSubstr("One run of the open model takes"));
  auto& tree = find<QTreeView>("layer_tree");
  EXPECT_FALSE(tree.isColumnHidden(LayerModel::figure_column));
  EXPECT_EQ(text_of(row_with(tree, "Model"), LayerModel::figure_column),
            seconds_text(layer_figure("Model")).toStdString());
  EXPECT_GT(layer_figure("Model"), 0);
  select_node(testing::outlier_node);
  EXPECT_TRUE(row_with(find<QTreeView>("details"), "Time").isValid());

  choose_int8();
  trigger("apply");
  ASSERT_TRUE(document().times());
  EXPECT_EQ(document().times()->size(), model().node_limit());
  trigger("undo");
  open_model(testing::outlier_model());
  EXPECT_EQ(look().colouring, Colouring::kind);
  EXPECT_FALSE(document().times());
}

TEST_F(MeasurePaneTest, ACancelledMeasurementWaitsToBeAskedAgain) {
  find<QAction>("colour_by_time").trigger();
  trigger("cancel_work");
  EXPECT_THAT(status(), HasSubstr("Cancelled"));
  push(find<QPushButton>("measure_again"));
  EXPECT_TRUE(document().times());
}

TEST_F(MeasurePaneTest, SaysWhyThereIsNothingToShow) {
  trigger("colour_by_error");
  EXPECT_THAT(status(), HasSubstr("Choose a lossy preset"));
  open_model(R"(<ir_version: 10, opset_import: ["" : 21, "own" : 1]>
    g (float[2] x) => (float[2] y) { y = own.Unknown(x) })");
  trigger("colour_by_time");
  EXPECT_THAT(status(), HasSubstr("does not load"));
}

TEST_F(MeasurePaneTest, ColoursByErrorAndOneClickSparesTheCulprit) {
  trigger("colour_by_error");
  choose_int8();
  EXPECT_THAT(status(), HasSubstr("is above the 0.1 allowed"));
  EXPECT_GT(layer_figure("blocks.1"), 100 * layer_figure("blocks.0"));
  const Scene& scene = *find<GraphPage>().session().scene();
  EXPECT_THAT(describe_hit(scene, look(), {.spot = scene.nested_graph().spot(Subject(planted()))})
                  .toStdString(),
              HasSubstr("Own error"));
  CulpritList& list = culprits<MeasurePane>();
  click(list, list.model()->index(0, 0));
  EXPECT_EQ(document().selection(), Selection(planted()));
  EXPECT_EQ(text_of(row_with(find<QTreeView>("details"), "Own error"), 1),
            text_of(list.model()->index(0, 0), CulpritsModel::error_field));

  push(first_button(list));
  EXPECT_THAT(status(), HasSubstr("is within the 0.1 allowed"));
  EXPECT_EQ(look().errors.of(planted()), 0);
  EXPECT_EQ(text_of(row_with(list, testing::outlier_node), CulpritsModel::share_field), "spared");
  push(first_button(list));
  EXPECT_THAT(status(), HasSubstr("is above"));
}

TEST_F(MeasurePaneTest, AnAppliedStepShowsItsErrorOnTheOpenModel) {
  choose_int8();
  trigger("apply");
  window_->optimizer().set_passes({});
  trigger("colour_by_error");
  EXPECT_GT(look().errors.of(planted()), 0.1);
  EXPECT_TRUE(culprits<MeasurePane>().isColumnHidden(CulpritsModel::button_field));
}

TEST_F(MeasurePaneTest, ASaveGivesTheCulpritMoreBitsAndSaysSo) {
  choose_int8();
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("Saved"), HasSubstr("has more bits"),
                              HasSubstr(testing::outlier_weight)));
}

TEST_F(MeasurePaneTest, ARefusedSaveLeadsToTheCulpritAndSavesOnceItIsSpared) {
  // No rounding meets this bound.
  window_->optimizer().set_recipe({.passes = find_preset("int8").passes, .budget = {.error = 0}});
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("was not saved"), HasSubstr(testing::outlier_node)));
  push(*find<NoticeBar>().findChild<QPushButton*>("notice_offer"));
  ASSERT_TRUE(dialog());
  push(first_button(culprits<VerifyDialog>()));
  answer("Show in the Graph");
  EXPECT_EQ(look().colouring, Colouring::error);

  Recipe recipe = window_->optimizer().recipe();
  recipe.budget = {};
  window_->optimizer().set_recipe(recipe);
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("Saved"), HasSubstr("the error is"), HasSubstr("Time ")));
  std::vector<std::string> floats;
  for (const ValueId weight : weights(model())) {
    const TensorPtr tensor = stored_tensor(model(), weight);
    if (tensor->type == ElementType::float32 && tensor->count() == 64 * 64)
      floats.push_back(model().value(weight).name);
  }
  EXPECT_THAT(floats, ::testing::ElementsAre(testing::outlier_weight));
}

TEST_F(MeasurePaneTest, SaveAsVerifiesALossyModelUnlessTurnedOff) {
  choose_int8();
  trigger("apply");
  const auto save_as = [this] {
    trigger("save_as");
    find<QLineEdit>("save_path").setText("small.onnx");
    answer("Save");
  };
  save_as();
  EXPECT_THAT(notice(), HasSubstr("was not saved"));
  EXPECT_FALSE(exists(folder_ / "small.onnx"));
  trigger("verify_on_save");
  save_as();
  EXPECT_THAT(notice(), AllOf(HasSubstr("turned off"), Not(HasSubstr("was not saved"))));
  EXPECT_TRUE(exists(folder_ / "small.onnx"));
}

TEST_F(MeasurePaneTest, CompareVerifiesTheTwoModelsThatItShows) {
  const auto expect_culprit = [this] {
    push(find<QPushButton>("compare_verify"));
    EXPECT_THAT(verdict<ComparePage>(), HasSubstr("differ"));
    CulpritList& list = culprits<ComparePage>();
    click(list, list.model()->index(0, 0));
    const Document& left = find<LinkedGraphs>().session(0).document();
    EXPECT_EQ(left.selection(),
              Selection(testing::node_named(*left.model(), testing::outlier_node)));
  };
  choose_int8();
  trigger("apply");
  testing::write_file(folder_ / "small.onnx", testing::saved_bytes(document().model()));
  press(QKeySequence("Ctrl+5"));
  expect_culprit();

  trigger("undo");
  trigger("compare_with");
  choose_file(folder_ / "small.onnx");
  EXPECT_FALSE(culprits<ComparePage>().isVisible());
  expect_culprit();
}

}  // namespace
}  // namespace tare::ui
