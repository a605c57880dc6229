// The graph's colours in each theme. Operators have the hues that Netron's users know.
#pragma once

#include <QColor>
#include <array>

#include "core/analysis/structure/op_category.h"
#include "ui/common/theme.h"

namespace tare::ui {

struct GraphColours {
  explicit GraphColours(const Theme& base);

  QColor operator_fill(OpCategory category) const {
    return operators[static_cast<size_t>(category)];
  }
  /// Open layers alternate, so that nesting shows at any depth.
  QColor frame_fill(uint32_t depth) const { return frames[depth % 2]; }
  /// For an amount between 0 and 1.
  QColor heat(double amount) const;
  QColor text_on(const QColor& fill) const;

  Theme theme;
  QColor wire;
  QColor card;
  QColor card_outline;
  QColor layer;
  QColor layer_outline;
  QColor frame_outline;
  QColor terminal;
  QColor weightless;
  QColor selection;
  std::array<QColor, 2> frames;
  std::array<QColor, op_category_count> operators;
};

}  // namespace tare::ui
