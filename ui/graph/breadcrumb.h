// The layers around the selection, or around the middle of the view. A click goes to that layer.
#pragma once

#include <QWidget>
#include <vector>

#include "ui/graph/graph_navigator.h"

namespace tare::ui {

class Breadcrumb : public QWidget {
  Q_OBJECT

 public:
  struct Crumb {
    QString text;
    Subject subject;
    /// Null if there is no room for it.
    QRect rect;
  };

  Breadcrumb(GraphSession& session, GraphNavigator& navigator, QWidget* parent = nullptr);

  const std::vector<Crumb>& crumbs() const { return crumbs_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  LayerId current_layer() const;
  void refresh();
  void arrange();

  GraphSession& session_;
  GraphNavigator& navigator_;
  LayerId layer_;
  std::vector<Crumb> crumbs_;
  QPoint pointer_{-1, -1};
};

}  // namespace tare::ui
