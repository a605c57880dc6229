#include "ui/treemap/kind_paint.h"

#include <QCoreApplication>
#include <QPainter>
#include <algorithm>
#include <numeric>

#include "core/report/size_charts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace tare::ui {
namespace {

uint64_t sum_of(const BytesByKind& amounts) {
  return std::accumulate(amounts.begin(), amounts.end(), uint64_t{0});
}

QString percent_text(uint64_t part, uint64_t whole) {
  const double percent =
      whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
  if (part > 0 && percent < 0.05) return "<0.1%";
  return QString::number(percent, 'f', percent < 9.95 ? 1 : 0) + '%';
}

}  // namespace

std::vector<KindAmount> present_kinds(const BytesByKind& amounts) {
  std::vector<KindAmount> kinds;
  for (size_t index = 0; index < amounts.size(); ++index) {
    if (amounts[index] > 0) kinds.push_back({static_cast<ByteKind>(index), amounts[index]});
  }
  std::ranges::stable_sort(kinds, std::greater(), [](const KindAmount& amount) {
    return std::pair(is_waste(amount.kind), amount.bytes);
  });
  return kinds;
}

QBrush kind_brush(ByteKind kind) {
  const QColor fill = blend(kind_colour(kind), theme().surface, theme().dark ? 0.14F : 0);
  if (!is_waste(kind)) return fill;
  constexpr int period = 7;
  QImage stripes(period, period, QImage::Format_RGB32);
  stripes.fill(fill);
  for (int x = 0; x < period; ++x) {
    stripes.setPixelColor(x, period - 1 - x, blend(fill, Qt::white, 0.4F));
  }
  return stripes;
}

QColor text_on_kinds() {
  return 0x14181e;
}

void paint_kinds(QPainter& painter, const QRectF& rect, const BytesByKind& amounts) {
  const auto total = static_cast<double>(sum_of(amounts));
  QRectF part = rect;
  for (const auto& [kind, bytes] : present_kinds(amounts)) {
    part.setWidth(rect.width() * static_cast<double>(bytes) / total);
    painter.fillRect(part, kind_brush(kind));
    part.moveLeft(part.right());
  }
}

QString describe_bytes(const QString& label, const BytesByKind& amounts, uint64_t total) {
  const uint64_t bytes = sum_of(amounts);
  QStringList lines{label, QCoreApplication::translate("Treemap", "%1, %2 of the model")
                               .arg(exact_size_text(bytes), percent_text(bytes, total))};
  for (const KindAmount& part : present_kinds(amounts)) {
    lines << display(byte_kind_title(part.kind)) + ": " + size_text(part.bytes);
  }
  return lines.join('\n');
}

}  // namespace tare::ui
