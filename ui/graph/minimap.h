// The whole scene in a corner of the canvas, with the part in view marked. Dragging moves the view.
// A long graph is squeezed along its length, so that the map is never a mere line.
#pragma once

#include <QPixmap>
#include <QWidget>

#include "ui/graph/graph_navigator.h"

namespace tare::ui {

class Minimap : public QWidget {
  Q_OBJECT

 public:
  Minimap(GraphSession& session, GraphNavigator& navigator, QWidget* canvas);

  /// Even when wanted, it shows only while part of the scene is out of view.
  void set_wanted(bool wanted);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  void follow_view();
  QTransform scene_to_map() const;
  void draw_picture();
  void draw_panel(QPainter& painter, const Panel& panel, const QTransform& to_map) const;

  GraphSession& session_;
  GraphNavigator& navigator_;
  bool wanted_ = true;
  /// Null when it has to be drawn again.
  QPixmap picture_;
};

}  // namespace tare::ui
