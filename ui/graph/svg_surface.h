// A Surface that writes SVG, with labels as text. It is several times quicker and smaller than
// QSvgGenerator, which repeats the painter's whole state for each shape.
#pragma once

#include <string>

#include "ui/graph/surface.h"

namespace tare::ui {

class SvgSurface : public Surface {
 public:
  SvgSurface(const QRectF& area, const QColor& background);

  void box(const QRectF& rect, double radius, const QColor& fill, const Stroke& outline) override;
  void line(std::span<const QPointF> points, const Stroke& stroke) override;
  void triangle(QPointF a, QPointF b, QPointF c, const QColor& fill) override;
  void text(QPointF baseline, const QString& text, Face face, const QColor& colour) override;

  /// The whole document.
  std::string finish();

 private:
  void add_number(double number);
  void add_attribute(std::string_view name, double number);
  void add_point(char command, QPointF point);
  void add_colour(std::string_view name, const QColor& colour);
  void add_stroke(const Stroke& stroke);
  void add_escaped(const QString& text);

  /// Coordinates are written relative to this, since viewers compute in single precision.
  QPointF origin_;
  std::string out_;
};

}  // namespace tare::ui
