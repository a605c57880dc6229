// What the canvas draws over the scene, at a size that does not follow the zoom.
#pragma once

#include <vector>

#include "ui/graph/camera.h"
#include "ui/graph/paint/appearance.h"
#include "ui/graph/paint/surface.h"

namespace tare::ui {

/// Names the layers whose own titles are too small to read, as many as fit without overlapping.
void paint_captions(Surface& screen, const QRectF& view, const Scene& scene, const Camera& camera,
                    const Appearance& look, const std::vector<Spot>& layers);
/// The scale of a colouring by size, time or error.
void paint_legend(Surface& screen, const QRectF& view, const Scene& scene, const Appearance& look);

}  // namespace tare::ui
