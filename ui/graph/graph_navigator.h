// Moves the camera: for the user, to follow the scene as it changes, and back and forward.
#pragma once

#include <QObject>
#include <vector>

#include "ui/graph/camera.h"
#include "ui/graph/graph_session.h"

namespace tare::ui {

class GraphNavigator : public QObject {
  Q_OBJECT

 public:
  GraphNavigator(GraphSession& session, QObject* parent);

  const Camera& camera() const { return camera_; }
  /// The part of the scene that is in view.
  QRectF visible() const { return camera_.to_scene(QRectF({}, view_)); }
  void resize(QSizeF view);
  /// Where the pointer is, if it is over the view. What lies there stays when the scene changes.
  void set_pointer(std::optional<QPointF> pointer) { pointer_ = pointer; }

  /// Distances and points are the screen's, unless named otherwise.
  void pan(QPointF distance);
  void zoom_at(QPointF point, double factor);
  void zoom(double factor) { zoom_at(middle(), factor); }
  void centre_on(QPointF in_scene);
  void fit();
  void scroll_to(Spot spot);

  /// Opens or folds a shown layer so that the point of it at `point` stays where it is.
  void toggle(Spot layer, QPointF point);
  /// The same, for the middle of its heading.
  void toggle(Spot layer);
  /// Opens a badge and the layers around it, so that the mark which folds it again is at `point`.
  void open_badge(LayerId badge, QPointF point);

  bool can_go_back() const { return !behind_.empty(); }
  bool can_go_forward() const { return !ahead_.empty(); }
  void go_back() { travel(behind_, ahead_); }
  void go_forward() { travel(ahead_, behind_); }

 signals:
  void moved();
  void history_changed();

 private:
  struct Place {
    Subject selected;
    std::vector<Anchor> anchors;
    double zoom = 1;
  };

  QPointF middle() const { return {view_.width() / 2, view_.height() / 2}; }
  void move_to(const Camera& camera);
  void show_layer(LayerId layer);
  void show_start();
  void show_selection();
  void follow_scene(const ScenePtr& previous);
  void avoid_emptiness();
  std::vector<Anchor> resting_anchors(const Scene& previous) const;
  Place here(const Subject& selected) const;
  void remember(const Subject& selected);
  void travel(std::vector<Place>& from, std::vector<Place>& to);

  GraphSession& session_;
  Camera camera_;
  QSizeF view_{800, 600};
  std::optional<QPointF> pointer_;
  /// Until the user moves, the first view follows the window's size.
  bool at_start_ = true;
  /// Until the user zooms, going to a node shows it at its actual size.
  bool zoom_chosen_ = false;
  /// Set by toggle(), for the scene that it asked for.
  std::vector<Anchor> toggled_;
  std::vector<Place> behind_;
  std::vector<Place> ahead_;
};

}  // namespace tare::ui
