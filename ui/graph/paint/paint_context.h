// What the painters of cards and wires share while they draw one panel.
#pragma once

#include "core/base/progress.h"
#include "ui/graph/paint/appearance.h"
#include "ui/graph/paint/surface.h"
#include "ui/graph/scene/scene.h"

namespace tare::ui {

/// What is drawn at a zoom. Each level adds to the one before.
enum class Detail : uint8_t { blocks, shapes, titles, everything };

inline Detail detail_at(double zoom) {
  if (zoom >= 0.58) return Detail::everything;
  if (zoom >= 0.36) return Detail::titles;
  return zoom >= 0.14 ? Detail::shapes : Detail::blocks;
}

struct PaintContext {
  Surface& surface;
  const Scene& scene;
  const Appearance& look;
  const Hit& hover;
  Detail detail;
  /// In the scene's coordinates.
  QRectF visible;
  const Panel& panel;
  QPointF origin;
  QColor background;
  /// Null on the screen.
  const Progress* progress = nullptr;

  /// Throws Cancelled.
  void check_cancel() const {
    if (progress) progress->check();
  }
  /// Draws text whose left end is at `x` and whose middle is at `y`.
  void write(double x, double y, const QString& text, Face face, const QColor& colour) const {
    if (text.isEmpty()) return;
    surface.text({x, y + Typefaces::instance().baseline_drop(face)}, text, face, colour);
  }

  QColor faded(const QColor& colour, bool dimmed) const {
    return dimmed ? blend(colour, background, 0.78F) : colour;
  }
};

}  // namespace tare::ui
