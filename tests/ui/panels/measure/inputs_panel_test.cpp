#include <QComboBox>
#include <QDockWidget>
#include <QImage>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QTabWidget>
#include <QToolButton>

#include "core/io/arrays/npy.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/panels/inspector/range_pane.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class InputsPanelTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(R"(g (float[batch,4] x) => (float[batch,4] y) {
      [double] t = Add(x, x)
      [negate] y = Neg(t)
      dead = Abs(x)
    })");
  }

  std::string label(const QString& name) { return find<QLabel>(name).text().toStdString(); }

  void type(QLineEdit& field, const QString& text) {
    field.selectAll();
    QTest::keyClick(&field, Qt::Key_Delete);
    QTest::keyClicks(&field, text);
    QTest::keyClick(&field, Qt::Key_Return);
    settle();
  }
  void type(const char* field, const QString& text) { type(find<QLineEdit>(field), text); }

  std::filesystem::path write_sample(std::string_view name, int64_t columns, float value) {
    Progress progress;
    write_npy(make_tensor(ElementType::float32, {5, columns}, std::vector(5 * columns, value)),
              samples_ / name, progress);
    return samples_ / name;
  }

  void show_range() {
    find<QTabWidget>("inspector_tabs").setCurrentWidget(&find<RangePane>());
    settle();
  }
  std::string in_range(const char* name) {
    return find<RangePane>().findChild<QLabel*>(name)->text().toStdString();
  }

  testing::TempFolder samples_;
};

TEST_F(InputsPanelTest, VerifyRunsOnTheChosenSizes) {
  type("inputs_sizes", "length=3");
  EXPECT_THAT(label("inputs_summary"), HasSubstr("no open dimension length"));
  type("inputs_sizes", "batch=3");
  EXPECT_EQ(label("inputs_summary"), "Generated, batch=3");
  trigger("verify");
  EXPECT_EQ(label("verify_inputs"), "Generated, batch=3");
  EXPECT_THAT(label("measures"), HasSubstr("batch=3"));

  find<QDockWidget>("inputs_dock").hide();
  answer("Change…");
  EXPECT_TRUE(find<QLineEdit>("inputs_source").isVisible());
  type("inputs_sizes", "batch=4");
  EXPECT_FALSE(find<QLabel>("verdict").isVisible());
}

TEST_F(InputsPanelTest, CountsTheSamplesOfAFolderOrNamesWhatDoesNotFit) {
  write_sample("a.npy", 4, 1);
  write_sample("b.npy", 4, 2);
  find<QToolButton>("inputs_folder").click();
  choose_file(samples_.path());
  EXPECT_THAT(label("inputs_summary"), AllOf(HasSubstr("2 samples"), HasSubstr("batch=5")));
  trigger("verify");
  EXPECT_THAT(label("measures"), HasSubstr("2 given samples"));

  type("inputs_source", from_path(write_sample("wide.npy", 7, 1)));
  EXPECT_THAT(label("inputs_summary"), AllOf(HasSubstr("wide.npy"), HasSubstr("7")));
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("was not saved"), HasSubstr("wide.npy")));
}

TEST_F(InputsPanelTest, RemembersTheChoiceForEachModelAndItsSavedCopy) {
  const QString sample = from_path(write_sample("a.npy", 4, 1));
  type("inputs_source", sample);
  trigger("optimize_and_save");
  window_->open(write_model("other (float x) => (float y) { y = Neg(x) }", "other.onnx"));
  settle();
  EXPECT_EQ(label("inputs_summary"), "Generated");

  WindowFixture::SetUp();
  for (const char* name : {"model.onnx", "model.optimized.onnx"}) {
    window_->open(folder_ / name);
    settle();
    EXPECT_EQ(find<QLineEdit>("inputs_source").text(), sample) << name;
  }
}

TEST_F(InputsPanelTest, ForgetsTheOldestChoices) {
  QVariantList earlier;
  for (int index = 0; index < RunInputs::most_remembered; ++index)
    earlier << QVariantMap{{"model", QString::number(index)}};
  QSettings().setValue("inputs", earlier);
  type("inputs_sizes", "batch=3");
  const QVariantList now = QSettings().value("inputs").toList();
  EXPECT_EQ(now.mid(1), earlier.mid(0, earlier.size() - 1));
}

TEST_F(InputsPanelTest, TheInspectorShowsAValuesRangeOnTheSample) {
  type("inputs_source", from_path(write_sample("a.npy", 4, 3)));
  select_value("t");
  show_range();
  EXPECT_EQ(in_range("maximum"), "6");
  EXPECT_EQ(in_range("range_caption"), "5×4, on the first sample");
  select_node("negate");
  EXPECT_EQ(in_range("maximum"), "-6");
  select_value("x");
  EXPECT_EQ(in_range("maximum"), "3");
  type("inputs_source", from_path(write_sample("b.npy", 4, 4)));
  EXPECT_EQ(in_range("maximum"), "4");
}

TEST_F(InputsPanelTest, SaysThatAValueWasNeverComputed) {
  open_model(R"(g (float[5,4] x) => (float[5,4] y) <float zero = {0}> {
    total = ReduceSum<keepdims = 0>(x)
    positive = Greater(total, zero)
    y = If(positive) <
      then_branch = a () => (float[5,4] taken) { taken = Neg(x) },
      else_branch = b () => (float[5,4] passed) { passed = Abs(x) }>
  })");
  type("inputs_source", from_path(write_sample("a.npy", 4, 3)));
  select_value("passed");
  show_range();
  EXPECT_TRUE(std::ranges::any_of(find<RangePane>().findChildren<QLabel*>(), [](QLabel* each) {
    return each->isVisible() && each->text().contains("never computed");
  }));
}

TEST_F(InputsPanelTest, ImagesAreNormalizedAsChosen) {
  open_model("g (float[1,3,8,8] image) => (float[1,3,8,8] y) { y = Neg(image) }");
  QImage white(8, 8, QImage::Format_RGB32);
  white.fill(Qt::white);
  ASSERT_TRUE(white.save(from_path(samples_ / "white.png")));
  type("inputs_source", from_path(samples_.path()));
  select_value("y");
  show_range();
  EXPECT_EQ(in_range("minimum"), "-1");
  QLineEdit& images = *find<QComboBox>("inputs_images").lineEdit();
  type(images, "raw");
  EXPECT_EQ(in_range("minimum"), "-255");
  type(images, "sepia");
  EXPECT_THAT(label("inputs_summary"), HasSubstr("sepia"));
}

}  // namespace
}  // namespace tare::ui
