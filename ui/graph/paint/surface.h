// The few shapes that a graph is drawn with, so that one painter serves the screen and every file
// format. Coordinates are the scene's.
#pragma once

#include <QColor>
#include <QRectF>
#include <QString>
#include <algorithm>
#include <cmath>
#include <span>

#include "ui/graph/scene/typefaces.h"

namespace tare::ui {

/// Draws nothing while its colour is invalid.
struct Stroke {
  QColor colour;
  double width = 1;
  bool dashed = false;
};

class Surface {
 public:
  virtual ~Surface() = default;

  virtual void box(const QRectF& rect, double radius, const QColor& fill,
                   const Stroke& outline) = 0;
  /// With rounded corners.
  virtual void line(std::span<const QPointF> points, const Stroke& stroke) = 0;
  virtual void triangle(QPointF a, QPointF b, QPointF c, const QColor& fill) = 0;
  virtual void text(QPointF baseline, const QString& text, Face face, const QColor& colour) = 0;
};

/// Walks a line from its first point on: `straight(end)` and `curve(corner, end)`.
template <typename Straight, typename Curve>
void round_corners(std::span<const QPointF> points, Straight straight, Curve curve) {
  constexpr double radius = 10;
  const auto towards = [&](size_t from, size_t to) {
    const QPointF way = points[to] - points[from];
    const double length = std::hypot(way.x(), way.y());
    const bool shared = to != 0 && to + 1 != points.size();
    const double reach = std::min(radius, shared ? length / 2 : length);
    return length == 0 ? points[from] : points[from] + way * (reach / length);
  };
  for (size_t i = 1; i + 1 < points.size(); ++i) {
    straight(towards(i, i - 1));
    curve(points[i], towards(i, i + 1));
  }
  straight(points.back());
}

}  // namespace tare::ui
