// Draws the part of a scene that is in view, with as much detail as the zoom can show. The work
// follows what is visible, not the size of the scene.
#pragma once

#include <vector>

#include "core/base/progress.h"
#include "ui/graph/paint/appearance.h"
#include "ui/graph/paint/surface.h"
#include "ui/graph/scene/scene.h"

namespace tare::ui {

struct Viewport {
  /// In the scene's coordinates.
  QRectF visible;
  double zoom = 1;
  Hit hover;
  /// For a picture that takes long: painting throws Cancelled when this says so.
  const Progress* progress = nullptr;
};

/// Returns the layers in view whose titles were too small to draw, outermost first.
std::vector<Spot> paint_scene(Surface& surface, const Scene& scene, const Appearance& look,
                              const Viewport& viewport);

}  // namespace tare::ui
