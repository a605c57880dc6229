#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QTabWidget>
#include <QToolButton>
#include <QTreeView>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/ui/window_fixture.h"
#include "ui/models/losses_model.h"
#include "ui/panels/precision/curve_chart.h"
#include "ui/panels/precision/error_chart.h"
#include "ui/panels/precision/precision_page.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// `twin` is a copy of `small`.
constexpr std::string_view layered_model = R"(
  g (float[1,64] x) => (float[1,512] y)
  <float[64,64] small = {1}, float[64,64] twin = {1}, float[64,128] middle = {2},
   float[128,512] large = {3}> {
    a = MatMul(x, small)
    b = MatMul(a, twin)
    c = MatMul(b, middle)
    y = MatMul(c, large)
  })";

class PrecisionTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    new QAbstractItemModelTester(
        table().model(), QAbstractItemModelTester::FailureReportingMode::Fatal, table().model());
    open_model(layered_model);
    find<QTabWidget>("pages").setCurrentWidget(&find<PrecisionPage>());
  }

  QTreeView& table() { return find<QTreeView>("losses"); }
  std::string label(const QString& name) { return find<QLabel>(name).text().toStdString(); }
  std::string cell(const QString& weight, int column) {
    return text_of(row_with(table(), weight), column);
  }

  void push(const QString& button) {
    ASSERT_TRUE(find<QPushButton>(button).isVisible());
    QTest::mouseClick(&find<QPushButton>(button), Qt::LeftButton);
    settle();
  }

  void run_only(std::string_view pass) {
    window_->optimizer().set_passes({&find_pass(pass)});
    settle();
  }

  std::vector<std::string> listed() {
    std::vector<std::string> names(table().model()->rowCount());
    for (int row = 0; std::string & name : names)
      name = text_of(table().model()->index(row++, 0), 0);
    return names;
  }

  std::vector<std::string> large_float_weights() {
    std::vector<std::string> names;
    for (const ValueId weight : weights(model())) {
      const TensorPtr tensor = stored_tensor(model(), weight);
      if (tensor->type == ElementType::float32 && tensor->count() >= 4096)
        names.push_back(model().value(weight).name);
    }
    return names;
  }
};

TEST_F(PrecisionTest, ThereIsNoChartWithoutPoints) {
  open_model(
      R"(g (float[64,64] x) => (float[64,64] y) <float[64,64] w = {1}, float[64,64] b = {2}> {
    t = MatMul(x, w)
    y = Add(t, b)
  })");
  find<QTabWidget>("pages").setCurrentWidget(&find<PrecisionPage>());
  run_only("int8");
  EXPECT_TRUE(find<ErrorChart>().isVisible());
  trigger("apply");
  EXPECT_THAT(listed(), ElementsAre("b"));
  EXPECT_FALSE(find<ErrorChart>().isVisible());
  EXPECT_EQ(label("precision_headline"), "int8 (lossy) changes no weight");
  trigger("undo");
  EXPECT_TRUE(find<ErrorChart>().isVisible());
}

TEST_F(PrecisionTest, ListsEachWeightWithItsErrorAndSaving) {
  EXPECT_FALSE(table().isVisible());
  push("choose_int8");
  EXPECT_THAT(label("precision_headline"), StartsWith("int8 (lossy) changes 3 weights and saves"));
  // Three quarters of 262,144 bytes, less 512 scales.
  EXPECT_THAT(cell("large", LossesModel::saving_field), StartsWith("−194."));
  // Even values in 255 steps are off by one part in 254.
  EXPECT_NEAR(std::stod(cell("large", LossesModel::error_field)), 0.39, 0.03);

  table().sortByColumn(LossesModel::saving_field, Qt::DescendingOrder);
  EXPECT_THAT(listed(), ElementsAre("large", "middle", "small"));
  table().sortByColumn(LossesModel::size_field, Qt::AscendingOrder);
  EXPECT_THAT(listed(), ElementsAre("small", "middle", "large"));
  EXPECT_FALSE(document().modified());
}

TEST_F(PrecisionTest, TheTableTheChartAndTheSelectionFollowEachOther) {
  push("choose_int8");
  table().sortByColumn(LossesModel::size_field, Qt::AscendingOrder);
  settle();
  auto& chart = find<ErrorChart>();
  const QPoint point = chart.point_of(2);
  EXPECT_GT(point.x(), chart.point_of(1).x());
  QTest::mouseClick(chart.childAt(point), Qt::LeftButton, {}, point);
  EXPECT_EQ(text_of(table().currentIndex(), 0), "large");
  EXPECT_EQ(document().selection(), Selection(testing::value_named(model(), "large")));

  select_value("small");
  EXPECT_EQ(text_of(table().currentIndex(), 0), "small");
  QTest::keyClick(&chart, Qt::Key_Right);
  EXPECT_EQ(document().selection(), Selection(testing::value_named(model(), "middle")));
  QTest::keyClick(&table(), Qt::Key_Return);
  EXPECT_EQ(find<QTabWidget>("pages").currentIndex(), 0);
}

TEST_F(PrecisionTest, AnUntickedWeightKeepsItsPrecisionAndIsStillMerged) {
  push("choose_int8");
  push("verify_losses");
  EXPECT_THAT(label("precision_verdict"), StartsWith("Verified"));
  const std::vector<std::string> order = listed();
  const std::string error = cell("small", LossesModel::error_field);

  click(table(), row_with(table(), "small"));
  toggle(table(), row_with(table(), "small"));
  EXPECT_THAT(label("precision_verdict"), StartsWith("Not verified yet"));
  EXPECT_EQ(listed(), order);
  EXPECT_EQ(text_of(table().currentIndex(), 0), "small");
  EXPECT_EQ(cell("small", LossesModel::error_field), '(' + error + ')');
  EXPECT_EQ(find<QLineEdit>("int8.keep").text(), "small");
  push("verify_losses");
  EXPECT_THAT(label("precision_verdict"), StartsWith("Verified"));

  trigger("apply");
  EXPECT_THAT(large_float_weights(), ElementsAre("small"));
}

TEST_F(PrecisionTest, TickingOneWeightOfAPatternLeavesTheOthersUnticked) {
  push("choose_int8");
  find<QLineEdit>("int8.keep").setText("*e");
  settle();
  EXPECT_EQ(row_with(table(), "large").data(Qt::CheckStateRole), Qt::Unchecked);
  table().setCurrentIndex(row_with(table(), "large"));
  QTest::keyClick(&table(), Qt::Key_Space);
  settle();
  trigger("apply");
  EXPECT_THAT(large_float_weights(), ElementsAre("middle"));
}

TEST_F(PrecisionTest, UntickAllTakesTheRowsThatMatchTheFilter) {
  push("choose_int8");
  find<QLineEdit>("losses_filter").setText("MID");
  push("untick_losses");
  EXPECT_EQ(find<QLineEdit>("int8.keep").text(), "middle");
  push("tick_losses");
  EXPECT_EQ(find<QLineEdit>("int8.keep").text(), "");
}

TEST_F(PrecisionTest, PreviewOpensTheTabAndItsOwnListUnticksForThatPassAlone) {
  customize();
  find<QTabWidget>("pages").setCurrentIndex(0);
  window_->optimizer().set_passes(find_preset("int8").passes);
  trigger("preview");
  auto& changes = find<QTreeView>("changes");
  EXPECT_TRUE(table().isVisible());
  EXPECT_FALSE(changes.isVisible());

  find<QTabWidget>("pages").setCurrentIndex(0);
  settle();
  EXPECT_TRUE(row_with(changes, "int8 (lossy)").isValid());
  toggle(changes, row_with(changes, "large"));
  EXPECT_EQ(row_with(changes, "large").data(Qt::CheckStateRole), Qt::Unchecked);
  EXPECT_EQ(find<QLineEdit>("int8.keep").text(), "large");
  EXPECT_TRUE(window_->optimizer().recipe().keep.empty());
}

TEST_F(PrecisionTest, ClippingListsHowManyValuesChangeAndTheirExtremes) {
  open_model(R"(
    g (float[4] x) => (float[4] y)
    <float[4] wild = {100000, -70000, 1, 80000}, float[4] tame = {1, 2, 3, 4}> {
      t = Mul(x, wild)
      y = Add(t, tame)
    })");
  run_only("fp16-clip");
  trigger("preview");
  EXPECT_THAT(listed(), ElementsAre("wild"));
  EXPECT_FALSE(table().isColumnHidden(LossesModel::lowest_field));
  EXPECT_EQ(cell("wild", LossesModel::changed_field), "3");
  EXPECT_EQ(cell("wild", LossesModel::lowest_field), "-70000");
  EXPECT_EQ(cell("wild", LossesModel::highest_field), "1e+05");
}

TEST_F(PrecisionTest, AWeightThatWouldOverflowStaysAndSaysWhy) {
  std::string values = "0.5";
  for (int index = 1; index < 8192; ++index) values += index == 700 ? ", 100000" : ", 0.5";
  open_model("g (float[1,64] x) => (float[1,64] y) <float[64,128] wild = {" + values +
             "}, float[128,64] tame = {1}> { t = MatMul(x, wild) y = MatMul(t, tame) }");
  run_only("fp16");
  trigger("preview");
  EXPECT_FALSE(table().isColumnHidden(LossesModel::reason_field));
  EXPECT_THAT(cell("wild", LossesModel::reason_field), StartsWith("Stays: it holds values beyond"));
  EXPECT_EQ(cell("tame", LossesModel::reason_field), "rounded to float16");
}

TEST_F(PrecisionTest, SparsifyDrawsItsThresholdAndSaysWhatZerosSave) {
  run_only("sparsify");
  EXPECT_THAT(label("precision_notes"), HasSubstr("compress"));
  select_value("large");
  auto& chart = find<HistogramChart>("threshold_chart");
  ASSERT_TRUE(chart.isVisible());
  EXPECT_THAT(label("threshold_caption"), HasSubstr("50%"));
  const double half = chart.threshold().value_or(0);

  customize();
  find<QToolButton>("show_options").click();
  EXPECT_FALSE(find<QLineEdit>("sparsify.threshold").isVisible());
  find<QSlider>("sparsify.share_slider").setValue(25);
  settle();
  EXPECT_EQ(find<QLineEdit>("sparsify.share").text(), "0.25");
  EXPECT_NEAR(chart.threshold().value_or(0) / half, 0.5, 0.02);  // The values are spread evenly.

  find<QComboBox>("sparsify.mode").setCurrentText("threshold");
  EXPECT_TRUE(find<QLineEdit>("sparsify.threshold").isVisible());
  find<QLineEdit>("sparsify.threshold").setText("0.125");
  settle();
  EXPECT_EQ(chart.threshold(), 0.125);
  find<QLineEdit>("sparsify.threshold").setText("much");
  settle();
  EXPECT_THAT(label("optimize_problem"), HasSubstr("sparsify.threshold takes a number"));
  EXPECT_FALSE(table().isVisible());
}

TEST_F(PrecisionTest, WhatIsLossySaysSoAndEndsWithItsModel) {
  push("choose_int4");
  find<QLineEdit>("int4.keep").setText("small");
  settle();
  EXPECT_EQ(find<QComboBox>("presets").currentText(), "int4 (lossy)");
  EXPECT_EQ(find<QPushButton>("apply_button").text(), "Apply (Lossy)");
  EXPECT_TRUE(row_with(find<QTreeView>("passes"), "int4 (lossy)").isValid());
  trigger("apply");
  EXPECT_THAT(document().undo_stack().undoText().toStdString(), StartsWith("Optimize (lossy)"));

  document().undo_stack().undo();
  open_model(layered_model);
  EXPECT_EQ(find<QComboBox>("presets").currentText(), "identical");
  EXPECT_TRUE(window_->optimizer().recipe().options.empty());
}

TEST_F(PrecisionTest, OptimizeAndSaveIsLossyOnlyOnceChosenAndThenSaysSo) {
  auto& button = find<QPushButton>("optimize_and_save_button");
  EXPECT_EQ(button.text(), "Optimize && Save");
  push("choose_int8");
  EXPECT_EQ(button.text(), "Optimize && Save (Lossy)");
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), HasSubstr("Precision was lost in int8"));
  EXPECT_THAT(large_float_weights(), ElementsAre());
}

TEST_F(PrecisionTest, AnAppliedLossyStepIsVerifiedAsLossyUntilItIsUndone) {
  push("choose_int8");
  trigger("apply");
  run_only("shorten-names");
  trigger("apply");
  EXPECT_EQ(document().history().fidelity(), Fidelity::lossy);
  trigger("verify");
  EXPECT_THAT(label("verdict"), StartsWith("Verified"));
  document().undo_stack().setIndex(0);
  EXPECT_EQ(document().history().fidelity(), Fidelity::exact);
}

TEST_F(PrecisionTest, ACancelledMeasurementLeavesNoFiguresOfTheRecipeBefore) {
  // A card that has been measured would leave nothing to cancel.
  customize();
  open_model(R"(g (float[1,1024] x) => (float[1,2048] y) <float[1024,2048] w = {1}> {
    y = MatMul(x, w)
  })");
  run_only("int8");
  trigger("preview");
  ASSERT_THAT(listed(), ElementsAre("w"));
  // A cancel that comes too late lets the right result through.
  do {
    window_->optimizer().set_passes(find_preset("int4").passes);
    document().jobs().cancel_activity();
    settle();
  } while (!window_->optimizer().failure());
  EXPECT_FALSE(table().isVisible());
  EXPECT_TRUE(listed().empty());
  EXPECT_FALSE(find<QAction>("apply").isEnabled());
  EXPECT_THAT(label("precision_headline"), EndsWith("int4 (lossy)"));
}

TEST_F(PrecisionTest, ASizeGivesACurveAndDraggingAlongItUpdatesThePreviewAndTheGraph) {
  find<QDoubleSpinBox>("fit_size").setValue(0.06);
  push("fit");
  const auto bytes = [&] { return window_->optimizer().preview()->outcome.after.file_bytes; };
  const auto bits_of_last = [&] {
    return figure_of(document().bits().bits,
                     model().value(testing::value_named(model(), "y")).producer);
  };
  EXPECT_LE(bytes(), 60'000);
  EXPECT_THAT(label("precision_headline"), HasSubstr("error about"));
  EXPECT_EQ(find<QTreeView>("precisions").model()->rowCount(), 3);
  EXPECT_TRUE(find<QAction>("colour_by_bits").isChecked());
  EXPECT_EQ(bits_of_last(), 4);

  auto& chart = find<CurveChart>();
  auto* plot = chart.findChild<QWidget*>();
  const size_t last = chart.item_count() - 1;
  const uint64_t wanted = chart.bytes_at(last);
  QTest::mousePress(plot, Qt::LeftButton, {}, chart.point_of(0));
  QTest::mouseMove(plot, chart.point_of(last));
  settle();
  EXPECT_NEAR(static_cast<double>(bytes()), static_cast<double>(wanted), 2000);
  EXPECT_GT(bits_of_last(), 4);
  QTest::mouseRelease(plot, Qt::LeftButton, {}, chart.point_of(last));

  trigger("optimize_and_save");
  settle();
  EXPECT_THAT(notice(), HasSubstr("Verified as lossy"));
  EXPECT_LE(file_size(folder_ / "model.optimized.onnx"), wanted + 1000);
}

TEST_F(PrecisionTest, ASizeThatCannotBeMetSaysSoAndCannotBeApplied) {
  find<QDoubleSpinBox>("fit_size").setValue(0.001);
  push("fit");
  EXPECT_THAT(label("precision_headline"), StartsWith("It does not fit"));
  EXPECT_FALSE(window_->optimizer().can_apply());
  run_only("int8");
  EXPECT_TRUE(window_->optimizer().can_apply());
}

}  // namespace
}  // namespace tare::ui
