// Draws the mark that stands for folded plumbing, on a row or on a wire.
#pragma once

#include "ui/graph/paint/paint_context.h"

namespace tare::ui {

/// It takes on the selection, the marks of a preview and the measured figure of what it hides.
void paint_badge(const PaintContext& context, const Badge& badge, bool dimmed);

}  // namespace tare::ui
