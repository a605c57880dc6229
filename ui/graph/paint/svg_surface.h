// A Surface that writes SVG, with labels as text. It is several times quicker and smaller than
// QSvgGenerator, which repeats the painter's whole state for each shape.
#pragma once

#include <QIODevice>
#include <string>

#include "ui/graph/paint/surface.h"

namespace tare::ui {

class SvgSurface : public Surface {
 public:
  /// Writes to `device` as it draws.
  SvgSurface(const QRectF& area, const QColor& background, QIODevice& device);

  void box(const QRectF& rect, double radius, const QColor& fill, const Stroke& outline) override;
  void line(std::span<const QPointF> points, const Stroke& stroke) override;
  void triangle(QPointF a, QPointF b, QPointF c, const QColor& fill) override;
  void text(QPointF baseline, const QString& text, Face face, const QColor& colour) override;

  /// Ends the document. False if any of it could not be written.
  bool finish();

 private:
  void end_element(std::string_view ending);
  void write_out();
  void add_number(double number);
  void add_attribute(std::string_view name, double number);
  void add_point(char command, QPointF point);
  void add_colour(std::string_view name, const QColor& colour);
  void add_stroke(const Stroke& stroke);
  void add_escaped(const QString& text);

  /// Coordinates are written relative to this, since viewers compute in single precision.
  QPointF origin_;
  QIODevice& device_;
  /// What has not been written yet.
  std::string out_;
  bool failed_ = false;
};

}  // namespace tare::ui
