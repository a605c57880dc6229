#include "ui/graph/render.h"

#include <future>

#include "core/shapes/types.h"
#include "ui/graph/picture_file.h"

namespace tare::ui {

void render_graph(const Snapshot& model, const std::filesystem::path& path,
                  const RenderOptions& options, Progress& progress) {
  picture_format(path);
  auto types = std::async(std::launch::async, [&] {
    return std::make_shared<const Types>(infer_types(*model, progress));
  });
  const auto wiring = std::make_shared<const Wiring>(model, progress);
  const Scene scene(wiring,
                    options.expand_all ? uniform_folding(*wiring, true) : first_folding(*wiring),
                    {}, nullptr, progress);
  write_picture(scene, {.types = types.get()}, scene.bounds(), 1, path, progress);
}

}  // namespace tare::ui
