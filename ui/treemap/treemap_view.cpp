#include "ui/treemap/treemap_view.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolTip>
#include <algorithm>
#include <ranges>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/treemap/kind_paint.h"
#include "ui/treemap/tile_painter.h"

namespace tare::ui {
namespace {

using NodePath = std::vector<const SizeNode*>;

bool find_path(const SizeNode& node, const std::function<bool(const SizeNode&)>& matches,
               NodePath& path) {
  path.push_back(&node);
  if (matches(node)) return true;
  for (const SizeNode& child : node.children) {
    if (find_path(child, matches, path)) return true;
  }
  path.pop_back();
  return false;
}

NodePath path_to(const SizeNode& root, const SizeNode* target) {
  NodePath path;
  find_path(root, [&](const SizeNode& node) { return &node == target; }, path);
  return path;
}

void outline_tile(QPainter& painter, const Tile& tile, const QColor& colour, double width) {
  const double inset = width / 2;
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(painted_rect(tile).adjusted(inset, inset, -inset, -inset));
}

}  // namespace

TreemapView::TreemapView() {
  setObjectName("treemap");
  setAccessibleName(tr("Treemap of the model's bytes"));
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  scale_font(this, 0.92, false);
}

void TreemapView::set_tree(std::shared_ptr<const SizeNode> tree) {
  const auto old_tree = std::exchange(tree_, std::move(tree));
  const std::vector<Region> old_trail = std::exchange(trail_, {});
  marked_.clear();
  if (tree_) trail_.push_back({tree_.get()});
  for (size_t level = 1; tree_ && level < old_trail.size(); ++level) {
    const auto children = trail_.back().children();
    const auto same = std::ranges::find(children, old_trail[level].node->label, &SizeNode::label);
    if (same == children.end() || same->children.empty()) break;
    trail_.push_back({&*same});
  }
  zoom_out_to(trail_.size());
}

void TreemapView::mark(const std::function<bool(const SizeNode&)>& matches) {
  if (picking_ || !tree_) return;
  marked_.clear();
  if (find_path(*tree_, matches, marked_) && !holds_mark(trail_.back())) {
    zoom_out_to(std::ranges::count_if(trail_, [this](const Region& r) { return holds_mark(r); }));
  }
  update();
}

void TreemapView::zoom_out_to(size_t trail_length) {
  if (trail_length > 0 && trail_length < trail_.size()) trail_.resize(trail_length);
  lay_out();
  emit zoomed();
}

QString TreemapView::label_of(const Region& region) {
  return region.first == 0 ? display(region.node->label)
                           : tr("%1 smaller items").arg(count_text(region.children().size()));
}

void TreemapView::lay_out() {
  hovered_ = nullptr;
  tiles_.clear();
  if (tree_) tiles_ = make_tiles(trail_.back(), rect(), heading_height());
  update();
}

const Tile* TreemapView::tile_at(QPointF point) const {
  for (const Tile& tile : tiles_ | std::views::reverse) {
    if (tile.rect.contains(point)) return &tile;
  }
  return nullptr;
}

bool TreemapView::holds_mark(const Region& region) const {
  const auto found = std::ranges::find(marked_, region.node);
  if (found == marked_.end()) return false;
  return region.first == 0 || (found + 1 != marked_.end() && found[1] >= region.children().data());
}

const Tile* TreemapView::marked_tile() const {
  for (const Tile& tile : tiles_ | std::views::reverse) {
    if (holds_mark(tile.region)) return &tile;
  }
  return nullptr;
}

void TreemapView::pick(const Tile& tile) {
  const SizeNode& node = tile.region.first == 0 ? *tile.region.node : tile.region.children()[0];
  marked_ = path_to(*tree_, &node);
  update();
  const QScopedValueRollback guard(picking_, true);
  emit picked(node);
}

void TreemapView::enter(const Tile& tile) {
  const Region region = tile.region;
  if (region.children().empty()) {
    emit activated(*region.node);
    return;
  }
  const NodePath path = path_to(*tree_, region.node);
  for (auto node = std::ranges::find(path, trail_.back().node) + 1; node != path.end(); ++node) {
    trail_.push_back({*node});
  }
  if (region.first > 0) trail_.push_back(region);
  zoom_out_to(trail_.size());
}

/// Moves to the next or the previous tile of the same layer.
void TreemapView::step(int direction) {
  const Tile* from = marked_tile();
  if (!from) {
    if (!tiles_.empty()) pick(tiles_.front());
    return;
  }
  for (ptrdiff_t index = from - tiles_.data() + direction; index >= 0 && index < std::ssize(tiles_);
       index += direction) {
    if (tiles_[index].depth > from->depth) continue;
    pick(tiles_[index]);
    return;
  }
}

bool TreemapView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Tile* tile = tile_at(help->pos());
  const QString text =
      tile ? describe_bytes(label_of(tile->region), tile->region.by_kind(), tree_->bytes) : "";
  QToolTip::showText(help->globalPos(), plain_tooltip(text), this);
  return true;
}

void TreemapView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  for (const Tile& tile : tiles_) {
    paint_tile(painter, tile, label_of(tile.region), heading_height());
  }
  painter.setRenderHint(QPainter::Antialiasing);
  if (hovered_) outline_tile(painter, *hovered_, theme().text, 1);
  if (const Tile* tile = marked_tile()) {
    outline_tile(painter, *tile, theme().surface, 3);
    outline_tile(painter, *tile, theme().text, 2);
  }
}

void TreemapView::resizeEvent(QResizeEvent*) {
  lay_out();
}

void TreemapView::mouseMoveEvent(QMouseEvent* event) {
  const Tile* tile = tile_at(event->position());
  if (std::exchange(hovered_, tile) == tile) return;
  QToolTip::hideText();
  update();
}

void TreemapView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::RightButton || event->button() == Qt::BackButton) {
    zoom_out_to(trail_.size() - 1);
  } else if (const Tile* tile = tile_at(event->position())) {
    pick(*tile);
  }
}

void TreemapView::mouseDoubleClickEvent(QMouseEvent* event) {
  const Tile* tile = tile_at(event->position());
  if (event->button() != Qt::LeftButton || !tile) {
    mousePressEvent(event);
    return;
  }
  // Leaves cover most of a layer, so each leads into its layer before it leads to the graph.
  if (const int depth = tile->depth; depth > 0 && tile->region.children().empty()) {
    while (tile->depth >= depth) --tile;
  }
  enter(*tile);
}

void TreemapView::leaveEvent(QEvent*) {
  hovered_ = nullptr;
  update();
}

void TreemapView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Right || key == Qt::Key_Down) {
    step(1);
  } else if (key == Qt::Key_Left || key == Qt::Key_Up) {
    step(-1);
  } else if (key == Qt::Key_Backspace || key == Qt::Key_Escape) {
    zoom_out_to(trail_.size() - 1);
  } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && marked_tile()) {
    enter(*marked_tile());
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace tare::ui
