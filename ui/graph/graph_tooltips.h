#pragma once

#include <QString>

#include "ui/graph/paint/appearance.h"

namespace tare::ui {

/// Plain text about what is under the pointer, in full where its card had to cut it short.
QString describe_hit(const Scene& scene, const Appearance& look, const Hit& hit);
/// Its path, class, nodes, exact bytes and what was measured, on several lines.
QString describe_layer(const Layers& layers, LayerId layer, const Appearance& look);

}  // namespace tare::ui
