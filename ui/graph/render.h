// Draws a model's graph into a file, with no window.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare::ui {

struct RenderOptions {
  /// Otherwise the graph is folded as the window first shows it.
  bool expand_all = false;
};

/// Writes SVG, PNG or PDF, as the suffix says. Needs a QGuiApplication, which may be offscreen.
/// Throws a UsageError for another suffix and an Error for any other failure, and leaves no file.
void render_graph(const Snapshot& model, const std::filesystem::path& path,
                  const RenderOptions& options, Progress& progress);

}  // namespace tare::ui
