// A zoomable treemap of a size tree. A click selects; a double click or Enter zooms into a layer;
// Backspace or the right button zooms out; the arrow keys move among the tiles.
#pragma once

#include <QWidget>
#include <functional>
#include <memory>

#include "ui/treemap/tiles.h"

namespace tare::ui {

class TreemapView : public QWidget {
  Q_OBJECT

 public:
  TreemapView();

  /// May be null. The zoom stays as far as the new tree has layers of the same names.
  void set_tree(std::shared_ptr<const SizeNode> tree);
  /// Marks the outermost node that matches, and zooms out if it lies outside the view.
  void mark(const std::function<bool(const SizeNode&)>& matches);
  const SizeNode* marked() const { return marked_.empty() ? nullptr : marked_.back(); }

  /// From the root to what fills the view. Empty without a tree.
  const std::vector<Region>& trail() const { return trail_; }
  void zoom_out_to(size_t trail_length);
  const std::vector<Tile>& tiles() const { return tiles_; }
  static QString label_of(const Region& region);

 signals:
  void picked(const tare::SizeNode& node);
  /// A double click or Enter on a leaf.
  void activated(const tare::SizeNode& node);
  void zoomed();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  double heading_height() const { return fontMetrics().height() + 4; }
  void lay_out();
  const Tile* tile_at(QPointF point) const;
  const Tile* marked_tile() const;
  bool holds_mark(const Region& region) const;
  void pick(const Tile& tile);
  void enter(const Tile& tile);
  void step(int direction);

  std::shared_ptr<const SizeNode> tree_;
  std::vector<Region> trail_;
  std::vector<Tile> tiles_;
  const Tile* hovered_ = nullptr;
  /// From the root to the marked node.
  std::vector<const SizeNode*> marked_;
  /// A pick comes back as a mark, which must not move it.
  bool picking_ = false;
};

}  // namespace tare::ui
