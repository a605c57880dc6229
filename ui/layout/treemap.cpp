#include "ui/layout/treemap.h"

#include <algorithm>
#include <numeric>

namespace tare::ui::layout {
namespace {

/// Tiles that stand side by side along the shorter edge of the free area.
struct TileRow {
  size_t count = 0;
  uint64_t sum = 0;
};

/// Takes amounts for as long as that improves the row's worst aspect ratio. `shape` is the length
/// of the row over the thickness that an amount of 1 gives it.
TileRow best_tile_row(std::span<const uint64_t> amounts, double shape) {
  TileRow row;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  double best = least;
  for (const uint64_t amount : amounts) {
    if (amount > 0) {
      least = std::min(least, static_cast<double>(amount));
      most = std::max(most, static_cast<double>(amount));
      const auto sum = static_cast<double>(row.sum + amount);
      const double worst = std::max(shape * most / (sum * sum), sum * sum / (shape * least));
      if (worst > best) break;
      best = worst;
    }
    row = {row.count + 1, row.sum + amount};
  }
  return row;
}

double part_of(double length, uint64_t part, uint64_t whole) {
  return length * (static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace

std::vector<QRectF> squarify(std::span<const uint64_t> amounts, QRectF bounds) {
  std::vector<QRectF> tiles(amounts.size(), QRectF(bounds.topLeft(), QSizeF(0, 0)));
  uint64_t left = std::accumulate(amounts.begin(), amounts.end(), uint64_t{0});
  for (size_t first = 0; left > 0 && !bounds.isEmpty();) {
    const bool wide = bounds.width() >= bounds.height();
    const double side = wide ? bounds.height() : bounds.width();
    const double depth = wide ? bounds.width() : bounds.height();
    const TileRow row = best_tile_row(amounts.subspan(first), side / part_of(depth, 1, left));
    const double thickness = part_of(depth, row.sum, left);
    double along = 0;
    for (const uint64_t amount : amounts.subspan(first, row.count)) {
      const double length = part_of(side, amount, row.sum);
      tiles[first++] = wide ? QRectF(bounds.left(), bounds.top() + along, thickness, length)
                            : QRectF(bounds.left() + along, bounds.top(), length, thickness);
      along += length;
    }
    bounds.adjust(wide ? thickness : 0, wide ? 0 : thickness, 0, 0);
    left -= row.sum;
  }
  return tiles;
}

}  // namespace tare::ui::layout
