// Choosing an outcome, and what Optimize & Save then does and says.

#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <QTreeView>

#include "core/commands/inspect.h"
#include "core/pipeline/registry.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class GoalCardsTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(R"(g (float[n,128] x) => (float[n,128] y)
      <float[128,128] first = {1}, float[128,128] second = {2}> {
        hidden = MatMul(x, first)
        y = MatMul(hidden, second)
      })");
  }
  void TearDown() override { qunsetenv("TARE_WORKER"); }

  void click_on(const char* button, bool waits = true) {
    ASSERT_FALSE(find<QAbstractButton>(button).visibleRegion().isEmpty()) << button;
    QTest::mouseClick(&find<QAbstractButton>(button), Qt::LeftButton);
    if (waits) settle();
  }
  std::string text(const QString& label) { return find<QLabel>(label).text().toStdString(); }
  std::string saved_size() { return size_text(file_size(result_)).toStdString(); }
  bool is_measuring() {
    const auto activity = document().jobs().activity();
    return activity && activity->title.startsWith("Measuring");
  }
  /// Calls `act` as soon as a card is being measured, which is before its result can arrive.
  void while_measuring(const std::function<void()>& act) {
    bool has_acted = false;
    const QObject context;
    QObject::connect(&document().jobs(), &Jobs::changed, &context, [&] {
      if (is_measuring() && !std::exchange(has_acted, true)) act();
    });
    click_on("show_outcomes");
    ASSERT_TRUE(has_acted);
  }

  const std::filesystem::path result_ = folder_ / "model.optimized.onnx";
};

TEST_F(GoalCardsTest, NothingIsMeasuredUntilTheCardsAreShown) {
  EXPECT_EQ(text("goal_half_size"), "");
  EXPECT_EQ(text("goal_half_measures"), "Not measured yet");
  click_on("show_outcomes");
  EXPECT_TRUE(find<QAbstractButton>("goal_identical").isChecked());
  EXPECT_EQ(text("goal_identical_measures"), "Nothing to change");
  for (const QString card : {"goal_half", "goal_quarter", "goal_smallest"}) {
    EXPECT_THAT(text(card + "_size"), AllOf(HasSubstr("kB"), Not(HasSubstr("≈"))));
    EXPECT_THAT(text(card + "_measures"), AllOf(StartsWith("Error "), HasSubstr(" · ")));
  }
  EXPECT_FALSE(find<QTreeView>("passes").isVisible());
  click_on("customize");
  EXPECT_TRUE(find<QTreeView>("passes").isVisible());
}

TEST_F(GoalCardsTest, TheCardTheTotalsAndTheSummaryHaveOneSizeAndOneError) {
  click_on("show_outcomes");
  click_on("goal_quarter");
  EXPECT_FALSE(find<QAbstractButton>("goal_identical").isChecked());
  const std::string size = text("goal_quarter_size");
  const std::string error =
      find<QLabel>("goal_quarter_measures").text().section(' ', 1, 1).toStdString();
  EXPECT_EQ(text("file_size_after"), size);
  EXPECT_THAT(text("precision_verdict"), HasSubstr("the error is " + error));

  click_on("optimize_and_save_button");
  EXPECT_EQ(saved_size(), size);
  EXPECT_THAT(notice(), AllOf(HasSubstr("→ " + size), HasSubstr(folder_.path().string()),
                              HasSubstr("the error is " + error), HasSubstr("Time "),
                              HasSubstr("Spared: no weight")));
  // Rounding it once more is hardly wanted, so that is not measured unasked.
  EXPECT_EQ(text("goal_smallest_measures"), "Not measured yet");
}

TEST_F(GoalCardsTest, ATypedSizeIsSavedWithTheNextClick) {
  click_on("show_outcomes");
  click_on("goal_fit");
  EXPECT_FALSE(find<QAbstractButton>("goal_fit").isChecked());
  QTest::keyClicks(&find<QLineEdit>("goal_megabytes"), "0.03");
  click_on("optimize_and_save_button");
  EXPECT_LE(file_size(result_), 30'000);
  EXPECT_THAT(notice(), HasSubstr("Verified as lossy"));
}

TEST_F(GoalCardsTest, ASaveThatWaitsForASearchEndsWithAnotherChoice) {
  click_on("show_outcomes");
  QTest::keyClicks(&find<QLineEdit>("goal_megabytes"), "0.03\r");
  click_on("optimize_and_save_button", false);
  click_on("goal_half");
  EXPECT_THAT(notice(), HasSubstr("Nothing was saved"));
  EXPECT_FALSE(exists(result_));
}

TEST_F(GoalCardsTest, ASizeThatCannotBeMetSaysSo) {
  click_on("show_outcomes");
  QTest::keyClicks(&find<QLineEdit>("goal_megabytes"), "0.001\r");
  settle();
  EXPECT_THAT(text("goal_fit_measures"), HasSubstr("No result fits"));
}

TEST_F(GoalCardsTest, ACancelStopsAllMeasuringUntilItIsAskedFor) {
  while_measuring([this] { document().jobs().cancel_activity(); });
  EXPECT_EQ(text("goal_smallest_measures"), "Not measured yet");
  EXPECT_THAT(text("goal_smallest_size"), HasSubstr("≈"));
  click_on("measure_goals");
  EXPECT_THAT(text("goal_smallest_measures"), StartsWith("Error "));
}

TEST_F(GoalCardsTest, FiguresAreDroppedWithWhatTheyWereMeasuredFor) {
  click_on("show_outcomes");
  const std::string before = text("goal_half_size");
  window_->optimizer().set_kept({testing::value_named(model(), "first")}, true);
  EXPECT_EQ(text("goal_half_size"), "");
  EXPECT_EQ(text("goal_half_measures"), "Not measured yet");
  settle();
  EXPECT_THAT(text("goal_half_size"), AllOf(HasSubstr("kB"), Not(before)));

  trigger("model_properties");
  open_model(wasteful_model);
  EXPECT_EQ(text("goal_half_measures"), "Not measured yet");
}

TEST_F(GoalCardsTest, WithoutARunNoCardHasAnError) {
  qputenv("TARE_WORKER", (folder_ / "none").c_str());
  click_on("show_outcomes");
  EXPECT_THAT(text("goal_half_measures"), StartsWith("Not verified"));
}

TEST_F(GoalCardsTest, TheOneClickWritesNoUselessCopyAndOffersTheNextOutcome) {
  click_on("optimize_and_save_button");
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));
  EXPECT_THAT(notice(), AllOf(HasSubstr("No copy was written"), HasSubstr("“Half”")));
  const std::string advice = notice();
  click_on("notice_offer");
  EXPECT_TRUE(find<QAbstractButton>("goal_half").isChecked());
  EXPECT_THAT(advice, HasSubstr(text("goal_half_size")));
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));
  click_on("optimize_and_save_button");
  EXPECT_THAT(advice, HasSubstr(saved_size()));
}

TEST_F(GoalCardsTest, AUselessCopyCanStillBeHad) {
  click_on("optimize_and_save_button");
  click_on("notice_other_offer");
  EXPECT_THAT(notice(), HasSubstr("Saved model.optimized.onnx"));
}

TEST_F(GoalCardsTest, EveryHeadlineHasTheSizeThatTheOneClickSaves) {
  open_model(wasteful_model);
  Progress progress;
  const std::string inspected =
      headline(run(commands::InspectRequest{document().model()}, progress).size);
  EXPECT_EQ(text("first_headline"), inspected);
  click_on("show_outcomes");
  const std::string size = text("goal_identical_size");
  EXPECT_THAT(inspected, HasSubstr("or " + size + " with identical outputs"));
  EXPECT_THAT(text("goal_identical_measures"), HasSubstr("identical"));
  click_on("explain_size");
  EXPECT_EQ(find<QLabel>("size_headline").text().replace(QChar::Nbsp, u' ').toStdString(),
            inspected);
  click_on("optimize_and_save_button");
  EXPECT_EQ(saved_size(), size);
}

}  // namespace
}  // namespace tare::ui
