#include <QApplication>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QPushButton>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/graph_canvas.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"
#include "ui/shell/welcome_view.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::read_file;

class MainWindowTest : public WindowFixture {
 protected:
  void open_and_apply() {
    open_model(wasteful_model);
    trigger("apply");
  }
  size_t weights_in(std::string_view name) {
    return weights(*testing::load_bytes(read_file(folder_ / name))).size();
  }
};

TEST_F(MainWindowTest, OpensPreviewsAppliesUndoesRedoesAndSaves) {
  EXPECT_TRUE(find<WelcomeView>().isVisible());
  const std::filesystem::path path = write_model(wasteful_model);
  press(QKeySequence::Open);
  choose_file(path);
  ASSERT_TRUE(document().model());
  EXPECT_FALSE(find<WelcomeView>().isVisible());
  const Snapshot opened = document().model();

  QTest::mouseClick(&find<QPushButton>("preview_button"), Qt::LeftButton);
  settle();
  auto& changes = find<QAbstractItemView>("changes");
  EXPECT_TRUE(changes.isVisible());
  EXPECT_THAT(text_of(row_with(changes, "w2"), 3), HasSubstr("w1"));
  EXPECT_TRUE(document().marks()->nodes.contains(testing::node_named(model(), "dead")));
  EXPECT_EQ(document().model(), opened);
  EXPECT_FALSE(window_->isWindowModified());
  const QString promised = find<QLabel>("file_size_after").toolTip();

  QTest::mouseClick(&find<QPushButton>("apply_button"), Qt::LeftButton);
  settle();
  const Snapshot optimized = document().model();
  EXPECT_EQ(weights(model()).size(), 2);
  EXPECT_TRUE(window_->isWindowModified());
  EXPECT_TRUE(document().marks()->nodes.empty());
  EXPECT_FALSE(find<QAction>("apply").isEnabled());

  press(QKeySequence::Undo);
  EXPECT_EQ(document().model(), opened);
  EXPECT_FALSE(window_->isWindowModified());
  press(QKeySequence("Ctrl+Shift+Z"));
  EXPECT_EQ(document().model(), optimized);

  trigger("save_as");
  find<QLineEdit>("save_path").setText("small.onnx");
  answer("Save");
  EXPECT_EQ(exact_size_text(file_size(folder_ / "small.onnx")), promised);
  EXPECT_EQ(testing::checker_complaint(folder_ / "small.onnx"), "");
  EXPECT_EQ(weights_in("small.onnx"), 2);
  EXPECT_EQ(weights_in("model.onnx"), 4);
  EXPECT_FALSE(window_->isWindowModified());
  EXPECT_THAT(window_->windowTitle().toStdString(), HasSubstr("small.onnx"));
}

TEST_F(MainWindowTest, UndoAfterSavingInPlaceBringsTheWeightsBack) {
  open_model(wasteful_model);
  const std::string original = read_file(folder_ / "model.onnx");
  trigger("apply");
  trigger("save");
  EXPECT_EQ(weights_in("model.onnx"), 2);

  EXPECT_THAT(notice(), HasSubstr("Saved model.onnx"));
  trigger("undo");
  EXPECT_EQ(notice(), "");
  EXPECT_TRUE(window_->isWindowModified());
  trigger("save");
  EXPECT_EQ(testing::dump(read_file(folder_ / "model.onnx")), testing::dump(original));
}

TEST_F(MainWindowTest, TheHistoryListGoesToAnyStep) {
  open_and_apply();
  auto& history = find<QAbstractItemView>("history");
  EXPECT_THAT(text_of(history.model()->index(1, 0), 0), HasSubstr("dedup"));
  click(history, row_with(history, "As opened"));
  EXPECT_EQ(weights(model()).size(), 4);
}

TEST_F(MainWindowTest, OptimizeAndSaveAsksOnlyBeforeReplacing) {
  open_model(wasteful_model);
  press(QKeySequence("Ctrl+Shift+O"));
  EXPECT_FALSE(dialog());
  EXPECT_EQ(weights_in("model.optimized.onnx"), 2);
  EXPECT_THAT(notice(), HasSubstr("Saved model.optimized.onnx"));
  EXPECT_THAT(notice(), HasSubstr("dedup"));
  EXPECT_FALSE(window_->isWindowModified());

  testing::write_file(folder_ / "model.optimized.onnx", another_model());
  trigger("undo");
  trigger("optimize_and_save");
  answer("Cancel");
  EXPECT_EQ(read_file(folder_ / "model.optimized.onnx"), another_model());
  trigger("optimize_and_save");
  answer("Replace");
  EXPECT_EQ(weights_in("model.optimized.onnx"), 2);
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx", "model.optimized.onnx"));
}

TEST_F(MainWindowTest, TheSummarySaysWhatWentWhereAndWhetherItWasVerifiedOrLossy) {
  using ::testing::AllOf;
  open_model(wasteful_model);
  trigger("optimize_and_save");
  EXPECT_THAT(notice(), AllOf(HasSubstr(size_text(file_size(document().path())).toStdString()),
                              HasSubstr(folder_.path().string()), HasSubstr("2 weights"),
                              HasSubstr("\nVerified"), ::testing::Not(HasSubstr("lossy"))));

  window_->optimizer().set_passes(find_preset("int8").passes);
  trigger("optimize_and_save");
  answer("Replace");
  EXPECT_THAT(notice(), AllOf(HasSubstr(", lossy\n"), HasSubstr("lost in int8")));

  window_->optimizer().set_passes({});
  trigger("verify_on_save");
  trigger("optimize_and_save");
  answer("Replace");
  EXPECT_THAT(notice(),
              AllOf(HasSubstr(", lossy\n"), HasSubstr("earlier step"), HasSubstr("Not verified")));
}

TEST_F(MainWindowTest, DelBypassesANodeOnlyFromTheGraph) {
  const auto type = [this](Qt::Key key) {
    QTest::keyClick(QApplication::focusWidget(), key);
    settle();
  };
  open_model(wasteful_model);
  press(QKeySequence::Find);
  auto* field = qobject_cast<QLineEdit*>(QApplication::focusWidget());
  ASSERT_TRUE(field);
  QTest::keyClicks(field, "shift");
  type(Qt::Key_Return);
  ASSERT_EQ(document().selection(), Selection(testing::node_named(model(), "shift")));
  field->selectAll();
  type(Qt::Key_Delete);
  EXPECT_EQ(field->text(), "");
  find<QAbstractItemView>("history").setFocus();
  type(Qt::Key_Delete);
  EXPECT_FALSE(document().modified());

  field->setFocus();
  type(Qt::Key_Escape);
  type(Qt::Key_Delete);
  EXPECT_TRUE(document().modified());
}

TEST_F(MainWindowTest, OptimizeAndSaveWaitsForAModelThatIsOpening) {
  window_->open(write_model(wasteful_model));
  trigger("optimize_and_save");
  EXPECT_EQ(weights_in("model.optimized.onnx"), 2);
}

TEST_F(MainWindowTest, AFailedOpenNamesTheCauseAndKeepsTheModel) {
  open_and_apply();
  const Snapshot before = document().model();
  testing::write_file(folder_ / "<b>page.onnx", "<!DOCTYPE html><html></html>");
  window_->open(folder_ / "<b>page.onnx");
  settle();
  EXPECT_THAT(notice(), HasSubstr("Could not open <b>page.onnx"));
  EXPECT_FALSE(dialog());
  EXPECT_EQ(document().model(), before);
  EXPECT_TRUE(find<QAction>("undo").isEnabled());
}

TEST_F(MainWindowTest, AFailedSaveKeepsTheChangesAndTheWindow) {
  open_and_apply();
  testing::write_file(folder_ / "model.onnx", "changed by another program");
  window_->close();
  answer("Save As…");
  find<QLineEdit>("save_path").setText("rescued.onnx");
  answer("Save");
  EXPECT_THAT(notice(), HasSubstr("was not saved"));
  EXPECT_TRUE(window_->isVisible());
  EXPECT_TRUE(window_->isWindowModified());
  EXPECT_EQ(read_file(folder_ / "model.onnx"), "changed by another program");
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));
}

TEST_F(MainWindowTest, AsksBeforeDroppingChanges) {
  open_and_apply();
  window_->open(write_model(wasteful_model, "other.onnx"));
  settle();
  answer("Cancel");
  EXPECT_EQ(document().path().filename(), "model.onnx");

  trigger("close");
  answer("Discard");
  EXPECT_FALSE(document().model());
  EXPECT_TRUE(find<WelcomeView>().isVisible());
  EXPECT_EQ(weights_in("model.onnx"), 4);
}

TEST_F(MainWindowTest, AsksAgainAboutAChangeMadeDuringTheSave) {
  open_and_apply();
  trigger("close");
  QObject::connect(
      &document().jobs(), &Jobs::changed, window_.get(), [this] { document().undo_stack().undo(); },
      Qt::SingleShotConnection);
  answer("Save");
  EXPECT_EQ(weights_in("model.onnx"), 2);
  ASSERT_TRUE(document().modified());
  answer("Discard");
  EXPECT_FALSE(document().model());
}

TEST_F(MainWindowTest, AQuestionAboutChangesThatAreGoneSavesNothing) {
  open_and_apply();
  // Both the open and the close ask.
  window_->open(write_model(wasteful_model, "other.onnx"));
  trigger("close");
  answer("Discard");
  ASSERT_FALSE(document().model());
  answer("Save");
  EXPECT_EQ(document().path().filename(), "other.onnx");
  EXPECT_EQ(weights_in("model.onnx"), 4);
}

TEST_F(MainWindowTest, AnAnswerForAModelThatWasClosedMeanwhileSavesNothing) {
  open_model(wasteful_model);
  testing::write_file(folder_ / "model.optimized.onnx", another_model());
  // The list takes the model's place while the question shows.
  window_->open(folder_.path());
  trigger("optimize_and_save");
  ASSERT_FALSE(document().model());
  answer("Replace");
  EXPECT_THAT(notice(), HasSubstr("Nothing was saved"));
  EXPECT_EQ(read_file(folder_ / "model.optimized.onnx"), another_model());
}

TEST_F(MainWindowTest, ReopeningAFileAfterSavingItShowsWhatWasSaved) {
  open_and_apply();
  window_->open(folder_ / "model.onnx");
  settle();
  answer("Save");
  EXPECT_EQ(weights(model()).size(), 2);
  EXPECT_FALSE(find<QAction>("undo").isEnabled());
}

TEST_F(MainWindowTest, ClosingDuringASaveLetsItFinish) {
  open_and_apply();
  find<QAction>("save").trigger();
  window_->close();
  EXPECT_TRUE(window_->isVisible());
  settle();
  EXPECT_FALSE(window_->isVisible());
  EXPECT_EQ(weights_in("model.onnx"), 2);
}

TEST_F(MainWindowTest, TheWindowCanGoWhileItsJobsRun) {
  open_model(wasteful_model);
  find<QAction>("apply").trigger();
  window_->open(folder_ / "model.onnx");
  ASSERT_FALSE(document().jobs().idle());
  window_.reset();
  QTest::qWait(10);
  EXPECT_THAT(folder_.names(), ElementsAre("model.onnx"));
}

TEST_F(MainWindowTest, TheStatusBarCancelsLongWork) {
  Job blocker(document().jobs(), "Opening");
  bool cancelled = false;
  blocker.start(
      [](Progress& progress) -> bool {
        while (true) progress.check();
      },
      [](bool) {}, [&](const JobFailure& failure) { cancelled = failure.cancelled; });
  auto& cancel = find<QPushButton>("cancel_job");
  ASSERT_TRUE(QTest::qWaitFor([&] { return cancel.isVisible(); }));
  QTest::mouseClick(&cancel, Qt::LeftButton);
  settle();
  EXPECT_TRUE(cancelled);
}

TEST_F(MainWindowTest, OpensADroppedFileAndThenOffersItAsRecent) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(from_path(write_model(wasteful_model)))});
  QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_.get(), &enter);
  QApplication::sendEvent(window_.get(), &drop);
  settle();
  ASSERT_TRUE(document().model());

  trigger("close");
  auto& recent = find<QListWidget>("recent_files");
  click(recent, row_with(recent, "model.onnx"));
  EXPECT_EQ(document().path(), folder_ / "model.onnx");
}

TEST_F(MainWindowTest, AModelWithoutItsDataFileCanBeSeenButNotSaved) {
  testing::write_file(folder_ / "model.onnx", testing::encode_proto_text(R"(
    ir_version: 10 opset_import { version: 21 }
    graph {
      node { op_type: "Relu" input: "w" output: "y" }
      initializer { name: "w" data_type: 1 dims: 1024 data_location: EXTERNAL
                    external_data { key: "location" value: "gone.data" } }
      output { name: "y" }
    })"));
  window_->open(folder_ / "model.onnx");
  settle();
  ASSERT_TRUE(document().model());
  EXPECT_THAT(notice(), HasSubstr("gone.data"));
  EXPECT_EQ(text_of(row_with(find<QAbstractItemView>("details"), "gone.data"), 1), "missing");
  for (const char* action : {"save", "save_as", "apply", "optimize_and_save"}) {
    EXPECT_FALSE(find<QAction>(action).isEnabled()) << action;
  }
}

TEST_F(MainWindowTest, TheChosenThemeOverridesTheSystemAndIsRemembered) {
  const bool system_is_dark = theme().dark;
  trigger(system_is_dark ? "light_theme" : "dark_theme");
  EXPECT_NE(theme().dark, system_is_dark);
  EXPECT_EQ(window_->palette().color(QPalette::Base), theme().surface);

  window_ = std::make_unique<MainWindow>();
  EXPECT_NE(theme().dark, system_is_dark);
  trigger("system_theme");
  EXPECT_EQ(theme().dark, system_is_dark);
}

TEST_F(MainWindowTest, FitsASmallScreen) {
  open_model(wasteful_model);
  trigger("preview");
  EXPECT_LE(window_->minimumSizeHint().width(), 1366);
  EXPECT_LE(window_->minimumSizeHint().height(), 680);
}

TEST_F(MainWindowTest, ShowsTheGraphOfFourGibibytesBeforeReadingAWeight) {
  // The file is one hole, so it takes no space.
  constexpr uint64_t floats = 1 << 22;
  std::vector<testing::StoredWeight> stored(256, {"large.data", 0, floats});
  for (size_t i = 0; i < stored.size(); ++i) stored[i].offset = 4 * floats * i;
  testing::write_external_model(folder_ / "large.onnx", stored);
  testing::write_file(folder_ / "large.data", "");
  resize_file(folder_ / "large.data", 4 * floats * stored.size());
  const auto bytes_read = [this] { return model().origin().data_files[0].file->bytes_read(); };

  struct FirstPicture : QObject {
    std::function<void()> painted;
    bool eventFilter(QObject*, QEvent* event) override {
      if (event->type() == QEvent::Paint) painted();
      return false;
    }
  } watcher;
  std::optional<uint64_t> read_by_then;
  auto& graph = find<GraphPage>();
  watcher.painted = [&] {
    if (graph.session().scene() && !read_by_then) read_by_then = bytes_read();
  };
  graph.canvas().installEventFilter(&watcher);

  window_->open(folder_ / "large.onnx");
  ASSERT_TRUE(QTest::qWaitFor([&] { return read_by_then && bytes_read() > 0; }, 60'000));
  EXPECT_EQ(read_by_then, 0);
}

TEST_F(MainWindowTest, WeightsAreReadEvenIfDrawingTheGraphWasCancelled) {
  // From within the signal, so that the layout cannot have been delivered yet.
  QObject::connect(&document(), &Document::model_changed, [this] {
    ASSERT_EQ(document().jobs().activity().value().title, "Laying out the graph");
    document().jobs().cancel_activity();
  });
  open_model(wasteful_model);
  EXPECT_TRUE(window_->optimizer().can_apply());
}

TEST_F(MainWindowTest, TheSelectionFollowsANodeThatIsMergedWithItsTwin) {
  open_model(R"(g (float[2] x) => (float[2] y) {
      first = Relu(x)
      second = Relu(x)
      y = Add(first, second)
    })");
  const ValueId first = select_value("first");
  document().select(model().value(select_value("second")).producer);
  document().apply(testing::run_passes(document().model(), "cse"), "Merge");
  EXPECT_EQ(document().selection(), Selection(model().value(first).producer));
}

}  // namespace
}  // namespace tare::ui
