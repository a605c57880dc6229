// A cancel that comes too late lets the result through, so each test tries until one is in time.

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeView>

#include "tests/ui/window_fixture.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"
#include "ui/graph/search_bar.h"
#include "ui/panels/compare/linked_graphs.h"

namespace tare::ui {
namespace {

using GraphCancelTest = WindowFixture;

/// Long enough that a cancel is nearly always in time.
std::string long_chain() {
  constexpr int length = 3000;
  std::string text = "g (float[1] v0) => (float[1] y) {\n";
  for (int node = 0; node < length; ++node)
    text += "v" + std::to_string(node + 1) + " = Relu(v" + std::to_string(node) + ")\n";
  return text + "[last] y = Neg(v" + std::to_string(length) + ") }";
}

TEST_F(GraphCancelTest, ACancelledLayoutSaysSoAndCanBeTriedAgain) {
  open_model(long_chain());
  auto& session = find<GraphSession>();
  const auto cancelling = QObject::connect(&session, &GraphSession::scene_changed, [&] {
    if (!session.scene() && session.busy()) document().jobs().cancel_activity();
  });
  while (session.scene()) open_model(long_chain());
  QObject::disconnect(cancelling);
  EXPECT_FALSE(find<QTreeView>("layer_tree").isVisible());
  auto& retry = *find<GraphPage>().findChild<QPushButton*>("retry_layout");
  ASSERT_TRUE(retry.isVisible());

  QTest::mouseClick(&retry, Qt::LeftButton);
  settle();
  EXPECT_TRUE(session.scene());
  EXPECT_TRUE(find<QTreeView>("layer_tree").isVisible());
  EXPECT_FALSE(retry.isVisible());
}

TEST_F(GraphCancelTest, OneCancelStopsTheLayoutsOfBothSidesOfAComparison) {
  open_model(long_chain());
  trigger("compare_with");
  choose_file(folder_ / "model.onnx");
  auto& graphs = find<LinkedGraphs>();
  const auto is_expanded = [&](size_t side) {
    return graphs.session(side).scene()->panel(LayerId{1}) != nullptr;
  };
  bool stopped = false;
  for (int attempt = 0; attempt < 200 && !stopped; ++attempt) {
    graphs.set_all_open(false);
    settle();
    graphs.set_all_open(true);
    ASSERT_EQ(document().jobs().activity().value().title, "Laying out the graph");
    document().jobs().cancel_activity();
    settle();
    stopped = !is_expanded(0) && !is_expanded(1);
  }
  EXPECT_TRUE(stopped);

  graphs.set_all_open(true);
  settle();
  EXPECT_TRUE(is_expanded(0) && is_expanded(1));
}

TEST_F(GraphCancelTest, TypingResumesASearchThatWasCancelled) {
  open_model(long_chain());
  auto& search = find<SearchBar>();
  auto& count = find<QLabel>("search_count");
  while (count.text() != "Cancelled") {
    QTest::keyClick(&search, Qt::Key_Escape);
    open_model(long_chain());
    search.start();
    document().jobs().cancel_activity();
    settle();
  }
  search.findChild<QLineEdit*>()->setText("\"last\"");
  settle();
  EXPECT_EQ(count.text(), "1 hit");
}

}  // namespace
}  // namespace tare::ui
