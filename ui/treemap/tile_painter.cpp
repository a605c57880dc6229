#include "ui/treemap/tile_painter.h"

#include <QPainter>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/treemap/kind_paint.h"

namespace tare::ui {
namespace {

constexpr double text_inset = 3;

/// Returns the width that the text took.
double write_line(QPainter& painter, const QRectF& line, const QString& text,
                  const QColor& colour) {
  const QFontMetricsF metrics(painter.font());
  // Names tell each other apart by their ends, and phrases by their beginnings.
  const QString shown =
      metrics.elidedText(text, text.contains(' ') ? Qt::ElideRight : Qt::ElideMiddle, line.width());
  painter.setPen(colour);
  painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter | Qt::TextSingleLine, shown);
  return metrics.horizontalAdvance(shown);
}

void paint_open_tile(QPainter& painter, const Tile& tile, const QString& label, QRectF line) {
  painter.fillRect(painted_rect(tile),
                   blend(theme().surface, theme().muted, tile.depth % 2 == 0 ? 0.19F : 0.07F));
  const QString size = size_text(tile.region.bytes());
  const QFontMetricsF metrics(painter.font());
  const double size_width = metrics.horizontalAdvance(size) + 2 * text_inset;
  const bool shows_size =
      line.width() > size_width + std::min(metrics.horizontalAdvance(label), 2 * size_width);
  const double taken = write_line(painter, line.adjusted(0, 0, shows_size ? -size_width : 0, 0),
                                  label, theme().text);
  line.setLeft(line.left() + taken + 1.5 * text_inset);
  if (shows_size) write_line(painter, line, size, theme().muted);
}

}  // namespace

QRectF painted_rect(const Tile& tile) {
  const QRectF rect(tile.rect.topLeft().toPoint(), tile.rect.bottomRight().toPoint());
  return rect.adjusted(0, 0, rect.width() > 2 ? -1 : 0, rect.height() > 2 ? -1 : 0);
}

void paint_tile(QPainter& painter, const Tile& tile, const QString& label, double heading_height) {
  const QRectF rect = painted_rect(tile);
  QRectF line(rect.left() + text_inset, rect.top(), rect.width() - 2 * text_inset, heading_height);
  if (tile.open) {
    paint_open_tile(painter, tile, label, line);
    return;
  }
  paint_kinds(painter, rect, tile.by_kind);
  if (rect.height() < heading_height) return;
  const bool fits = QFontMetricsF(painter.font()).horizontalAdvance(label) <= line.width();
  if (!fits && line.width() < 2 * heading_height) return;
  write_line(painter, line, label, text_on_kinds());
  line.translate(0, heading_height - 3);
  const QString size = size_text(tile.region.bytes());
  if (line.bottom() <= rect.bottom() &&
      painter.fontMetrics().horizontalAdvance(size) < line.width()) {
    QColor faint = text_on_kinds();
    faint.setAlpha(190);
    write_line(painter, line, size, faint);
  }
}

}  // namespace tare::ui
