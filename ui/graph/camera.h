// Where the view stands over a scene, and how it keeps its place when the scene changes.
#pragma once

#include <QRectF>
#include <vector>

#include "ui/graph/scene/scene.h"

namespace tare::ui {

struct Camera {
  static constexpr double most_zoom = 4;

  double zoom = 1;
  /// Where the scene's origin is on the screen.
  QPointF offset;

  QPointF to_screen(QPointF point) const { return point * zoom + offset; }
  QRectF to_screen(const QRectF& rect) const {
    return {to_screen(rect.topLeft()), rect.size() * zoom};
  }
  QPointF to_scene(QPointF point) const { return (point - offset) / zoom; }
  QRectF to_scene(const QRectF& rect) const {
    return {to_scene(rect.topLeft()), rect.size() / zoom};
  }
  /// Moves so that a point of the scene is at that point of the screen.
  void pin(QPointF in_scene, QPointF on_screen) { offset = on_screen - in_scene * zoom; }

  bool operator==(const Camera&) const = default;
};

/// All of `rect` in the middle of the view, but never enlarged.
Camera fitted(const QRectF& rect, QSizeF view);
/// As fitted() if text stays readable, and else where the flow enters `rect` at `start`.
Camera framed(const QRectF& rect, QPointF start, QSizeF view, layout::Direction direction);
/// The least move that brings `rect` into view.
Camera scrolled_to(Camera camera, const QRectF& rect, QSizeF view);
/// Keeps the scene from being lost off the screen.
Camera confined(Camera camera, const QRectF& bounds, QSizeF view);
double least_zoom(const QRectF& bounds, QSizeF view);

/// A point on a card, and where on the screen it belongs.
struct Anchor {
  Subject subject;
  /// The share of the card's width, and the distance from its top.
  double across = 0;
  double below = 0;
  QPointF on_screen;
};

/// At the point of a shown card that is nearest to `near`, which is on the screen.
Anchor anchor_at(const Scene& scene, const Camera& camera, Spot spot, QPointF near);
/// On the cards around a point of the screen, so that some survive an edit.
std::vector<Anchor> anchors_around(const Scene& scene, const Camera& camera, QPointF point);
/// Moves to honour the first anchor that the scene has. False if it has none.
bool hold(Camera& camera, const Scene& scene, const std::vector<Anchor>& anchors);

}  // namespace tare::ui
