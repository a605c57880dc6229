#include "ui/treemap/treemap_view.h"

#include <QTest>

#include <gmock/gmock.h>

namespace tare::ui {
namespace {

/// A large tensor, and a layer of 50,000 tiny ones.
std::shared_ptr<const SizeNode> crowded_tree() {
  SizeNode crowd{.label = "crowd", .bytes = 50'000};
  for (uint32_t i = 0; i < crowd.bytes; ++i) {
    crowd.children.push_back({.label = "w", .bytes = 1, .value = ValueId{i}});
  }
  SizeNode root{.label = "root", .bytes = 150'000};
  root.children = {{.label = "large", .bytes = 100'000}, std::move(crowd)};
  return std::make_shared<SizeNode>(std::move(root));
}

class TreemapViewTest : public ::testing::Test {
 protected:
  void SetUp() override {
    view_.resize(600, 400);
    view_.show();
    view_.set_tree(crowded_tree());
  }

  QString zoomed() const { return TreemapView::label_of(view_.trail().back()); }

  TreemapView view_;
};

TEST_F(TreemapViewTest, TinyThingsShareATileThatCanBeZoomedInto) {
  ASSERT_LT(view_.tiles().size(), 10);
  QTest::mouseDClick(&view_, Qt::LeftButton, {}, view_.tiles().back().rect.center().toPoint());
  EXPECT_EQ(zoomed(), "49,999 smaller items");
  EXPECT_GT(view_.tiles().size(), 100);
  uint64_t bytes = 0;
  for (const Tile& tile : view_.tiles()) bytes += tile.region.bytes();
  EXPECT_EQ(bytes, 49'999);
}

TEST_F(TreemapViewTest, TheKeyboardMovesAndZooms) {
  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Return}) {
    QTest::keyClick(&view_, key);
  }
  EXPECT_EQ(zoomed(), "crowd");
  view_.set_tree(crowded_tree());
  EXPECT_EQ(zoomed(), "crowd");
  for (int times = 0; times < 2; ++times) {
    QTest::keyClick(&view_, Qt::Key_Backspace);
    EXPECT_EQ(zoomed(), "root");
  }
}

TEST_F(TreemapViewTest, AMarkOutsideTheViewZoomsOut) {
  QTest::mouseDClick(&view_, Qt::LeftButton, {}, view_.tiles().back().rect.center().toPoint());
  view_.mark([](const SizeNode& node) { return node.value == ValueId{7}; });
  EXPECT_EQ(view_.trail().size(), 3);
  view_.mark([](const SizeNode& node) { return node.label == "large"; });
  EXPECT_EQ(zoomed(), "root");
}

}  // namespace
}  // namespace tare::ui
