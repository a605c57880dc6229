// Writes a part of a scene as a picture. Any thread may call it.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "ui/graph/paint/appearance.h"
#include "ui/graph/scene/scene.h"

namespace tare::ui {

enum class PictureFormat : uint8_t { svg, png, pdf };

/// By the suffix. Throws a UsageError for any other.
PictureFormat picture_format(const std::filesystem::path& path);

/// `area` is in the scene's coordinates. A PNG is drawn at twice `zoom` if it can hold that.
/// Throws Cancelled, or an Error if the picture is too large for its format or cannot be written,
/// and then leaves the path as it was.
void write_picture(const Scene& scene, const Appearance& look, const QRectF& area, double zoom,
                   const std::filesystem::path& path, Progress& progress);

}  // namespace tare::ui
