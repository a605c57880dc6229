#include "core/io/model_folder.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/io/file_kinds.h"

namespace tare {

namespace fs = std::filesystem;

std::vector<fs::path> models_in(const fs::path& folder) {
  std::vector<fs::path> models;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    if (has_onnx_extension(entry->path()) && !entry->path().filename().string().starts_with('.') &&
        entry->is_regular_file(ignored))
      models.push_back(entry->path());
  }
  if (error)
    throw Error(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()),
                error.value());
  std::ranges::sort(models);
  return models;
}

std::vector<fs::path> expand_folders(const std::vector<fs::path>& paths) {
  std::vector<fs::path> models;
  const auto add = [&](const fs::path& path) {
    const auto is_same = [&](const fs::path& other) { return same_entry(path, other); };
    if (std::ranges::none_of(models, is_same)) models.push_back(path);
  };
  std::error_code ignored;
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path, ignored)) {
      add(path);
      continue;
    }
    std::vector<fs::path> found = models_in(path);
    if (found.empty() && fs::is_directory(path / "onnx", ignored)) found = models_in(path / "onnx");
    if (found.empty()) fail("the folder {} holds no .onnx file", path.string());
    std::ranges::for_each(found, add);
  }
  return models;
}

}  // namespace tare
