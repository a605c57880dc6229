// Does what an impatient user does, without waiting for anything, and checks that all that the
// window shows belongs to the model that is open.

#include <QDialog>
#include <QLabel>
#include <QMessageBox>
#include <QPushButton>
#include <QTabWidget>
#include <QTest>
#include <random>

#include <gmock/gmock.h>

#include "core/edits/hand_edits.h"
#include "core/pipeline/registry.h"
#include "tests/support/random_model.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/document/costs.h"
#include "ui/document/size_analysis.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"

namespace tare::ui {
namespace {

class RandomWalkTest : public WindowFixture, public ::testing::WithParamInterface<uint32_t> {
 protected:
  size_t below(size_t limit) { return random_() % limit; }

  void poke(const char* action) { find<QAction>(action).trigger(); }

  void open_any() { window_->open(paths_[below(paths_.size())]); }

  void select_any() {
    const std::vector<NodeId> nodes = model().nodes(main_graph);
    const NodeId node = nodes[below(nodes.size())];
    if (below(2) == 0) return document().reveal(node);
    document().select(model().node(node).input(1));
  }

  void rename_any() {
    const std::vector<NodeId> nodes = model().nodes(main_graph);
    const std::string name = fmt::format("renamed_{}", ++renames_);
    document().apply(rename_node(document().model(), nodes[below(nodes.size())], name).model, "r");
  }

  void change_recipe() {
    Optimizer& optimizer = window_->optimizer();
    const std::vector<const Pass*>& passes = find_preset(default_preset).passes;
    const Pass* pass = passes[below(passes.size())];
    optimizer.set_runs(pass, !optimizer.runs(pass));
    if (document().selection() != Selection()) {
      optimizer.set_kept({document().selection()}, below(2) == 0);
    }
  }

  /// A question blocks the window, so the user can do nothing but answer or wait.
  bool answer_any() {
    auto* box = qobject_cast<QMessageBox*>(dialog());
    if (!box) {
      if (dialog()) dialog()->reject();
      return false;
    }
    if (below(2) == 0) box->buttons()[std::ssize(box->buttons()) - 1 - below(2)]->click();
    QApplication::processEvents();
    return true;
  }

  void take_step() {
    if (answer_any()) return;
    if (!document().model()) {
      static constexpr std::array in_list{"merge_decoders", "share_weights", "reload",
                                          "cancel_work"};
      if (below(3) == 0) open_any();
      poke(in_list[below(in_list.size())]);
      return QTest::qWait(1);
    }
    static constexpr std::array actions{"preview",     "apply",
                                        "apply",       "undo",
                                        "undo",        "redo",
                                        "save",        "bypass",
                                        "close",       "reload",
                                        "make_output", "cancel_work",
                                        "expand_all",  "optimize_and_save",
                                        "outcomes"};
    auto& pages = find<QTabWidget>("pages");
    switch (below(12)) {
      case 0:
        return below(3) == 0 ? open_any() : rename_any();
      case 1:
        return select_any();
      case 2:
        return change_recipe();
      case 3:
        return pages.setCurrentIndex(static_cast<int>(below(pages.count())));
      case 4:
      case 5:
      case 6:
        return QTest::qWait(static_cast<int>(below(4)));
      default:
        return poke(actions[below(actions.size())]);
    }
  }

  /// What must hold at every instant.
  void expect_nothing_stale() {
    const Snapshot& open = document().model();
    if (const PreviewPtr& preview = window_->optimizer().preview()) {
      ASSERT_EQ(preview->base, open);
    }
    if (const auto& accounts = find<SizeAnalysis>().accounts()) {
      ASSERT_EQ(accounts->ledger.model, open);
    }
    if (document().selection() != Selection()) {
      ASSERT_TRUE(exists(*open, document().selection()));
    }
    for (const auto& [node, mark] : document().marks()->nodes) ASSERT_TRUE(open->contains(node));
    ASSERT_EQ(window_->isWindowModified(), document().modified());
  }

  /// What must hold once the work is done: the figures are those that a fresh start gives.
  void expect_up_to_date() {
    settle();
    const Snapshot open = document().model();
    const GraphSession& graph = find<GraphPage>().session();
    Optimizer& optimizer = window_->optimizer();
    ASSERT_FALSE(optimizer.running());
    if (!open) {
      ASSERT_FALSE(graph.scene());
      return;
    }
    if (graph.failure().isEmpty()) {
      ASSERT_EQ(graph.scene()->nested_graph().snapshot(), open);
    }
    if (!document().modified()) {
      ASSERT_EQ(testing::sketch(*testing::load_bytes(testing::read_file(document().path()))),
                testing::sketch(*testing::load_bytes(testing::saved_bytes(open))));
    }
    if (optimizer.failure()) {
      ASSERT_TRUE(optimizer.failure()->cancelled) << optimizer.failure()->message.toStdString();
      return;
    }
    Progress progress;
    const Outcome fresh = optimize(open, optimizer.recipe(), optimizer.target(), progress);
    ASSERT_EQ(testing::sketch(*optimizer.preview()->outcome.model), testing::sketch(*fresh.model));
    ASSERT_EQ(find<QLabel>("file_size_after").toolTip(), exact_size_text(fresh.after.file_bytes));
    ++previews_checked_;
  }

  std::mt19937 random_{GetParam()};
  std::vector<std::filesystem::path> paths_;
  int renames_ = 0;
  int previews_checked_ = 0;
};

TEST_P(RandomWalkTest, NeverShowsAStaleResult) {
  VerifySession::set_runs_on_save(false);
  paths_ = {folder_.path(), write_model(wasteful_model),
            write_model(testing::random_model_text(GetParam()), "a.onnx"),
            write_model(testing::random_model_text(GetParam() + 100), "b.onnx")};
  // After each delivery too, since the next step may hide what this one left.
  QObject context;
  QObject::connect(
      &document().jobs(), &Jobs::changed, &context, [this] { expect_nothing_stale(); },
      Qt::QueuedConnection);
  open_model(wasteful_model);
  expect_up_to_date();
  for (int step = 1; step <= 400 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    take_step();
    expect_nothing_stale();
    if (step % 20 == 0) expect_up_to_date();
  }
  EXPECT_GT(previews_checked_, 1);

  open_any();
  window_.reset();
  for (const std::string& name : folder_.names()) {
    EXPECT_THAT(name, ::testing::EndsWith(".onnx"));
    EXPECT_EQ(testing::checker_complaint(folder_ / name), "") << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomWalkTest, ::testing::Range(1U, 5U));

}  // namespace
}  // namespace tare::ui
