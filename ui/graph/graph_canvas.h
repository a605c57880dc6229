// The widget that shows the scene, and turns the pointer and the keys into moves and selections.
#pragma once

#include <QWidget>
#include <optional>

#include "ui/graph/graph_navigator.h"
#include "ui/graph/graph_session.h"
#include "ui/graph/paint/painter_surface.h"

namespace tare::ui {

class Minimap;

class GraphCanvas : public QWidget {
  Q_OBJECT

 public:
  explicit GraphCanvas(GraphSession& session, QWidget* parent = nullptr);

  GraphNavigator& navigator() const { return *navigator_; }
  Minimap& minimap() const { return *minimap_; }
  /// Otherwise the wheel scrolls, and zooms with Ctrl or Shift.
  void set_wheel_zooms(bool zooms) { wheel_zooms_ = zooms; }

  /// Where the subject, or the folded layer that hides it, is on the screen. Null if nowhere.
  QRectF screen_rect(const Subject& subject) const;

 signals:
  void context_menu_requested(const QPoint& global_position);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  void add_retry_button();
  Hit hit_at(QPointF point) const;
  Subject subject_at(const Hit& hit) const;
  Spot selected_spot() const;
  void set_hover(const Hit& hit);
  void click(QPointF point);
  void show_tooltip(const QPoint& point);

  bool handle_plain_key(int key);
  void select_nearest(QPointF in_scene);
  void select_and_show(Spot spot);
  void step(QPoint direction);
  void enter(Spot spot, std::optional<QPointF> point);
  void open_badges(NodeId node);
  void leave_layer();
  void copy_name() const;

  GraphSession& session_;
  GraphNavigator* navigator_;
  Minimap* minimap_;
  TextCache texts_;
  TextCache overlay_texts_;
  Hit hover_;
  bool wheel_zooms_ = false;
  /// Where the pointer was pressed, and once it drags, where it was last.
  std::optional<QPointF> grip_;
  bool dragging_ = false;
};

}  // namespace tare::ui
