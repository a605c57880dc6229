// How the kinds of bytes look and read, wherever they are shown.
#pragma once

#include <QBrush>
#include <QRectF>
#include <vector>

#include "core/analysis/size/ledger.h"

class QPainter;

namespace tare::ui {

struct KindAmount {
  ByteKind kind = ByteKind::structure;
  uint64_t bytes = 0;
};

/// Those that have any bytes: the waste and then the rest, each largest first.
std::vector<KindAmount> present_kinds(const BytesByKind& amounts);

/// Waste is hatched, so that it stands out without its colour.
QBrush kind_brush(ByteKind kind);
/// For text on any kind's fill.
QColor text_on_kinds();
/// Divides `rect` among the kinds, from left to right.
void paint_kinds(QPainter& painter, const QRectF& rect, const BytesByKind& amounts);

/// Plain lines: the label, the exact size with its share of `total`, and each kind's part.
QString describe_bytes(const QString& label, const BytesByKind& amounts, uint64_t total);

}  // namespace tare::ui
