#include "ui/common/column_widths.h"

#include <algorithm>
#include <numeric>

namespace tare::ui {

std::vector<int> share_width(std::span<const ColumnNeeds> columns, int width) {
  std::vector<int> widths(columns.size());
  // Names and sentences may have twice the limit of the other columns, but no figure is cut for
  // them while they have more than it.
  const auto spare_within = [&](int limit) {
    std::ranges::transform(columns, widths.begin(), [limit](const ColumnNeeds& column) {
      if (column.usual == 0) return std::min(column.text, 2 * limit);
      return std::min(column.text, std::clamp(column.usual, limit, 2 * limit));
    });
    return width - std::reduce(widths.begin(), widths.end());
  };
  constexpr int least_limit = 32;
  int limit = std::max(width, least_limit);
  while (spare_within(limit) < 0 && limit > least_limit) --limit;

  int spare = std::max(0, spare_within(limit));
  for (size_t index = 0; index < columns.size(); ++index) {
    const int more = std::clamp(columns[index].usual - widths[index], 0, spare);
    widths[index] += more;
    spare -= more;
  }
  auto takers = static_cast<int>(std::ranges::count(columns, 0, &ColumnNeeds::usual));
  for (size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].usual != 0) continue;
    const int more = spare / takers--;
    widths[index] += more;
    spare -= more;
  }
  return widths;
}

}  // namespace tare::ui
