#include "ui/graph/render.h"

#include <future>

#include "core/shapes/types.h"
#include "ui/graph/paint/picture_file.h"

namespace tare::ui {

void render_graph(const Snapshot& model, const std::filesystem::path& path,
                  const RenderOptions& options, Progress& progress) {
  picture_format(path);
  auto types = std::async(std::launch::async, [&] {
    return std::make_shared<const Types>(infer_types(*model, progress));
  });
  const auto nested_graph = std::make_shared<const NestedGraph>(model, progress);
  const Scene scene(
      nested_graph,
      options.expand_all ? uniform_folding(*nested_graph, true) : first_folding(*nested_graph), {},
      nullptr, progress);
  write_picture(scene, {.types = types.get()}, scene.bounds(), 1, path, progress);
}

}  // namespace tare::ui
