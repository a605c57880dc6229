#include "ui/graph/paint/painter_surface.h"

#include <QFontMetricsF>
#include <QPaintEngine>
#include <QPainterPath>
#include <QVarLengthArray>

namespace tare::ui {
namespace {

constexpr qsizetype most_cached_texts = 4000;
/// A corner of fewer pixels is drawn square.
constexpr double least_radius = 1.5;
/// Beyond this many pixels, filling and outlining a box piece by piece is quicker than as a path.
constexpr double large_box = 160;

}  // namespace

TextCache::TextCache() {
  for (size_t i = 0; i < face_count; ++i) {
    shelves_[i].font = Typefaces::instance().font(static_cast<Face>(i));
    shelves_[i].ascent = QFontMetricsF(shelves_[i].font).ascent();
  }
}

void TextCache::draw(QPainter& painter, QPointF baseline, const QString& text, Face face) {
  Shelf& shelf = shelves_[static_cast<size_t>(face)];
  if (painter.font() != shelf.font) painter.setFont(shelf.font);
  if (painter.paintEngine()->type() != QPaintEngine::Raster) {
    painter.drawText(baseline, text);
    return;
  }
  auto shaped = shelf.texts.find(text);
  if (shaped == shelf.texts.end()) {
    if (shelf.texts.size() >= most_cached_texts) shelf.texts.clear();
    shaped = shelf.texts.insert(text, QStaticText(text));
    shaped->setTextFormat(Qt::PlainText);
  }
  painter.drawStaticText(baseline - QPointF(0, shelf.ascent), *shaped);
}

PainterSurface::PainterSurface(QPainter& painter, const QRectF& visible, TextCache& texts)
    : painter_(painter),
      texts_(texts),
      on_pixels_(painter.paintEngine()->type() == QPaintEngine::Raster),
      scale_(painter.deviceTransform().m11()),
      shift_(painter.deviceTransform().map(QPointF())) {
  const double slack = 32 + 8 / scale_;
  limits_ = visible.adjusted(-slack, -slack, slack, slack);
  painter.setRenderHint(QPainter::Antialiasing);
}

double PainterSurface::pixel_width(const Stroke& stroke) const {
  return std::max(stroke.width > 1.5 ? 2.0 : 1.0, std::round(stroke.width * scale_));
}

QPointF PainterSurface::snap(QPointF point, double pixels) const {
  point = {std::clamp(point.x(), limits_.left(), limits_.right()),
           std::clamp(point.y(), limits_.top(), limits_.bottom())};
  if (!on_pixels_) return point;
  const double half = static_cast<int>(pixels) % 2 * 0.5;
  const QPointF device = point * scale_ + shift_;
  return (QPointF(std::round(device.x()) + half, std::round(device.y()) + half) - shift_) / scale_;
}

QPen PainterSurface::pen(const Stroke& stroke) const {
  QPen result(stroke.colour, on_pixels_ ? pixel_width(stroke) / scale_ : stroke.width,
              Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
  // Qt has a much quicker way to draw lines of exactly one pixel.
  if (on_pixels_ && pixel_width(stroke) == 1) result.setWidth(0);
  if (stroke.dashed) result.setDashPattern({4, 3});
  return result;
}

void PainterSurface::box(const QRectF& rect, double radius, const QColor& fill,
                         const Stroke& outline) {
  QRectF snapped(snap(rect.topLeft(), 0), snap(rect.bottomRight(), 0));
  if (on_pixels_) snapped.setSize(snapped.size().expandedTo({1 / scale_, 1 / scale_}));
  if (on_pixels_ && radius * scale_ < least_radius) radius = 0;
  if (fill.isValid()) fill_box(snapped, radius, fill);
  if (outline.colour.isValid()) outline_box(snapped, radius, outline);
}

void PainterSurface::fill_box(const QRectF& rect, double radius, const QColor& fill) {
  painter_.setPen(Qt::NoPen);
  if (radius == 0) {
    painter_.setRenderHint(QPainter::Antialiasing, false);
    painter_.fillRect(rect, fill);
    painter_.setRenderHint(QPainter::Antialiasing);
    return;
  }
  painter_.setBrush(fill);
  const double cap = std::ceil(radius * scale_) / scale_;
  if (!on_pixels_ || rect.height() * scale_ < large_box || rect.height() < 4 * cap) {
    painter_.drawRoundedRect(rect, radius, radius);
    return;
  }
  painter_.drawRoundedRect(QRectF(rect.x(), rect.y(), rect.width(), 2 * cap), radius, radius);
  painter_.drawRoundedRect(QRectF(rect.x(), rect.bottom() - 2 * cap, rect.width(), 2 * cap), radius,
                           radius);
  fill_box(rect.adjusted(0, cap, 0, -cap), 0, fill);
}

void PainterSurface::outline_box(const QRectF& rect, double radius, const Stroke& outline) {
  const double inset = (on_pixels_ ? pixel_width(outline) / scale_ : outline.width) / 2;
  const QRectF edge = rect.adjusted(inset, inset, -inset, -inset);
  painter_.setPen(pen(outline));
  painter_.setBrush(Qt::NoBrush);
  if (radius == 0) {
    painter_.drawRect(edge);
  } else {
    painter_.drawRoundedRect(edge, radius - inset, radius - inset);
  }
}

void PainterSurface::fill_straight(QPointF from, QPointF to, const Stroke& stroke) {
  const double half = pixel_width(stroke) / scale_ / 2;
  const QRectF span = QRectF(from, to).normalized();
  fill_box(span.adjusted(-half, -half, half, half), 0, stroke.colour);
}

void PainterSurface::line(std::span<const QPointF> points, const Stroke& stroke) {
  QVarLengthArray<QPointF, 16> snapped;
  for (const QPointF point : points) {
    const QPointF at = snap(point, pixel_width(stroke));
    if (snapped.empty() || at != snapped.back()) snapped.push_back(at);
  }
  if (snapped.size() < 2) return;
  const bool upright = snapped[0].x() == snapped[1].x() || snapped[0].y() == snapped[1].y();
  if (on_pixels_ && snapped.size() == 2 && upright && !stroke.dashed) {
    fill_straight(snapped[0], snapped[1], stroke);
    return;
  }
  QPainterPath path(snapped.front());
  if (on_pixels_ && scale_ < 0.25) {
    for (const QPointF point : snapped) path.lineTo(point);
  } else {
    round_corners(
        {snapped.data(), static_cast<size_t>(snapped.size())},
        [&](QPointF end) { path.lineTo(end); },
        [&](QPointF corner, QPointF end) { path.quadTo(corner, end); });
  }
  painter_.strokePath(path, pen(stroke));
}

void PainterSurface::triangle(QPointF a, QPointF b, QPointF c, const QColor& fill) {
  const QPointF nudge = snap(a, pixel_width({})) - a;
  const std::array corners{a + nudge, b + nudge, c + nudge};
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(fill);
  painter_.drawConvexPolygon(corners.data(), corners.size());
}

void PainterSurface::text(QPointF baseline, const QString& text, Face face, const QColor& colour) {
  painter_.setPen(colour);
  texts_.draw(painter_, on_pixels_ && limits_.contains(baseline) ? snap(baseline, 0) : baseline,
              text, face);
}

}  // namespace tare::ui
