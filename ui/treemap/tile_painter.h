// Paints one tile of a treemap.
#pragma once

#include "ui/treemap/tiles.h"

class QPainter;

namespace tare::ui {

/// On whole pixels, and without the gap to its neighbours.
QRectF painted_rect(const Tile& tile);
void paint_tile(QPainter& painter, const Tile& tile, const QString& label, double heading_height);

}  // namespace tare::ui
