// A Surface on a QPainter. On pixels, it puts edges on pixel borders, so that lines are sharp at
// every zoom.
#pragma once

#include <QHash>
#include <QPainter>
#include <QStaticText>
#include <array>

#include "ui/graph/paint/surface.h"

namespace tare::ui {

/// Text that has been shaped, kept from frame to frame.
class TextCache {
 public:
  TextCache();

  void draw(QPainter& painter, QPointF baseline, const QString& text, Face face);

 private:
  struct Shelf {
    QFont font;
    double ascent = 0;
    QHash<QString, QStaticText> texts;
  };

  std::array<Shelf, face_count> shelves_;
};

class PainterSurface : public Surface {
 public:
  /// The painter's transform leads from the scene to its device. Only `visible` is drawn right.
  PainterSurface(QPainter& painter, const QRectF& visible, TextCache& texts);

  void box(const QRectF& rect, double radius, const QColor& fill, const Stroke& outline) override;
  void line(std::span<const QPointF> points, const Stroke& stroke) override;
  void triangle(QPointF a, QPointF b, QPointF c, const QColor& fill) override;
  void text(QPointF baseline, const QString& text, Face face, const QColor& colour) override;

 private:
  double pixel_width(const Stroke& stroke) const;
  /// To where a line of that many pixels is sharp, and no further from view than needed.
  QPointF snap(QPointF point, double pixels) const;
  QPen pen(const Stroke& stroke) const;
  void fill_box(const QRectF& rect, double radius, const QColor& fill);
  void outline_box(const QRectF& rect, double radius, const Stroke& outline);
  void fill_straight(QPointF from, QPointF to, const Stroke& stroke);

  QPainter& painter_;
  TextCache& texts_;
  QRectF limits_;
  bool on_pixels_;
  /// From the scene to the device's own pixels.
  double scale_;
  QPointF shift_;
};

}  // namespace tare::ui
