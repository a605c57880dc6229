// The window on a screen of 1366 by 768, less what a desktop takes.

#include <QDockWidget>
#include <QHeaderView>
#include <QTabWidget>
#include <QTreeView>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/column_widths.h"
#include "ui/graph/graph_page.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;

class SmallScreenTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    window_->resize(size_);
    open_model(wasteful_model);
  }

  bool is_in_front(const char* dock) { return !find<QDockWidget>(dock).visibleRegion().isEmpty(); }

  const QSize size_{1366, 700};
};

TEST_F(SmallScreenTest, TheGraphHasThreeQuartersOfTheWidth) {
  EXPECT_GE(find<GraphPage>().width(), size_.width() * 3 / 4);
}

TEST_F(SmallScreenTest, NoTabOrPanelNeedsMore) {
  trigger("optimize_and_save");
  trigger("undo");
  window_->optimizer().set_goal(commands::Goal::quarter);
  trigger("preview");
  auto& pages = find<QTabWidget>("pages");
  for (QDockWidget* dock : window_->findChildren<QDockWidget*>()) {
    dock->raise();
    for (int page = 0; page < pages.count(); ++page) {
      pages.setCurrentIndex(page);
      settle();
      EXPECT_EQ(window_->size(), size_) << pages.tabText(page).toStdString();
    }
  }
}

TEST_F(SmallScreenTest, ASelectionBringsTheInspectorForwardAndAPreviewTheOptimizePanel) {
  EXPECT_TRUE(is_in_front("inspector_dock"));
  trigger("preview");
  EXPECT_TRUE(is_in_front("optimize_dock"));
  EXPECT_FALSE(is_in_front("inspector_dock"));
  press(QKeySequence("Ctrl+1"));
  find<GraphPage>().setFocus();
  select_node("first");
  EXPECT_TRUE(is_in_front("inspector_dock"));
}

TEST_F(SmallScreenTest, AColumnGrowsForItsTextWhileThereIsRoom) {
  open_model(R"(g (float[1] x) => (float[2,2,2,2,2,2,2,2,2,2,2] y)
    <float[2,2,2,2,2,2,2,2,2,2,2] w = {1}> {
      y = Add(x, w)
    })");
  press(QKeySequence("Ctrl+4"));
  QAbstractItemView& view = find<QTreeView>("weights");
  const QHeaderView& header = *find<QTreeView>("weights").header();
  for (int column = 0; column < header.count(); ++column)
    EXPECT_GE(header.sectionSize(column), view.sizeHintForColumn(column)) << column;
  EXPECT_EQ(header.length(), view.viewport()->width());
}

TEST(ColumnWidths, CutTheLongestTextFirst) {
  const std::vector<ColumnNeeds> columns{{400, 0}, {60, 80}, {150, 100}};
  EXPECT_THAT(share_width(columns, 1000), ElementsAre(770, 80, 150));
  EXPECT_THAT(share_width(columns, 610), ElementsAre(400, 60, 150));
  EXPECT_THAT(share_width(columns, 510), ElementsAre(300, 60, 150));
  EXPECT_THAT(share_width(columns, 320), ElementsAre(160, 60, 100));
}

}  // namespace
}  // namespace tare::ui
