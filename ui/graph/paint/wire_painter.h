#pragma once

#include "ui/graph/paint/paint_context.h"

namespace tare::ui {

/// Draws a panel's wires with their arrowheads and labels.
void paint_wires(const PaintContext& context);

}  // namespace tare::ui
