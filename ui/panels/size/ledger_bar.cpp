#include "ui/panels/size/ledger_bar.h"

#include <QHelpEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>
#include <numeric>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

constexpr int ledger_bar_height = 12;
constexpr int swatch_side = 10;
constexpr int swatch_room = swatch_side + 5;

QString legend_title(const KindAmount& amount) {
  return display(byte_kind_title(amount.kind)) + ' ';
}

}  // namespace

LedgerBar::LedgerBar() {
  setObjectName("ledger_bar");
  setAccessibleName(tr("Bytes by kind"));
  scale_font(this, 0.92, false);
}

void LedgerBar::set_amounts(const BytesByKind& amounts) {
  amounts_ = amounts;
  total_ = std::accumulate(amounts.begin(), amounts.end(), uint64_t{0});
  setAccessibleDescription(describe_bytes({}, amounts_, total_).trimmed());
  updateGeometry();
  update();
}

std::vector<LedgerBar::Entry> LedgerBar::legend(int width) const {
  std::vector<Entry> entries;
  QPoint next(0, ledger_bar_height + 6);
  const int line = fontMetrics().height() + 2;
  for (const KindAmount& amount : present_kinds(amounts_)) {
    // What is too small to see in the bar is left to its tooltip.
    if (amount.bytes < total_ / 1000) continue;
    const int length = swatch_room + fontMetrics().horizontalAdvance(legend_title(amount) +
                                                                     size_text(amount.bytes));
    if (next.x() > 0 && next.x() + length > width) next = {0, next.y() + line};
    entries.push_back({amount, {next, QSize(length, line)}});
    next.rx() += length + 16;
  }
  return entries;
}

int LedgerBar::heightForWidth(int width) const {
  const std::vector<Entry> entries = legend(width);
  return entries.empty() ? ledger_bar_height : entries.back().rect.bottom() + 1;
}

bool LedgerBar::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text = describe_bytes({}, amounts_, total_).trimmed();
  for (const Entry& entry : legend(width())) {
    if (entry.rect.contains(help->pos())) text = exact_size_text(entry.amount.bytes);
  }
  QToolTip::showText(help->globalPos(), plain_tooltip(text), this);
  return true;
}

void LedgerBar::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  for (const auto& [amount, rect] : legend(width())) {
    painter.fillRect(rect.left(), rect.center().y() - 4, swatch_side, swatch_side,
                     kind_brush(amount.kind));
    painter.setPen(theme().text);
    painter.drawText(rect.adjusted(swatch_room, 0, 0, 0), Qt::AlignVCenter, legend_title(amount));
    painter.setPen(theme().muted);
    painter.drawText(rect, Qt::AlignVCenter | Qt::AlignRight, size_text(amount.bytes));
  }
  const QRectF bar(0, 0, width(), ledger_bar_height);
  paint_kinds(painter, bar, amounts_);
  // A clip path would leave the corners jagged.
  QPainterPath corners;
  corners.addRect(bar);
  corners.addRoundedRect(bar, 4, 4);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.fillPath(corners, theme().surface);
}

}  // namespace tare::ui
