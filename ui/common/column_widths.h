// Shares a table's width out among its columns, so that text is cut only if there is no room.
#pragma once

#include <span>
#include <vector>

namespace tare::ui {

struct ColumnNeeds {
  /// What its text takes.
  int text = 0;
  /// What it has if there is room to spare. 0 for a column that takes what the others leave.
  int usual = 0;
};

/// Where the texts do not all fit, the widest columns are cut first.
std::vector<int> share_width(std::span<const ColumnNeeds> columns, int width);

}  // namespace tare::ui
