#include "core/io/target_check.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/staging_folder.h"
#include "core/io/reader.h"

namespace tare {

namespace fs = std::filesystem;

bool entry_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool reads_data_at(const Origin& origin, const fs::path& entry) {
  return std::ranges::any_of(origin.data_files, [&](const DataFile& data) {
    std::error_code ignored;
    return data.file && (same_entry(data.file->path(), entry) ||
                         same_entry(fs::canonical(data.file->path(), ignored), entry));
  });
}

std::string other_reader(const fs::path& target, const fs::path& entry, Progress& progress) {
  std::error_code ignored;
  for (const fs::directory_entry& sibling : fs::directory_iterator(folder_of(target), ignored)) {
    if (sibling.path().extension() != ".onnx" || same_entry(sibling, target) ||
        same_entry(fs::canonical(sibling, ignored), target))
      continue;
    try {
      const Snapshot model = read_model(sibling, progress, {.allow_missing_data = true});
      if (reads_data_at(model->origin(), entry)) return sibling.path().filename();
    } catch (const Error&) {
      progress.check();  // What cannot be read is no model to protect.
    }
  }
  return "";
}

void check_target(const WritePlan& plan, Progress& progress) {
  const Origin& origin = plan.model->origin();
  const fs::path folder = folder_of(plan.target);
  std::error_code ignored;
  if (origin.data_missing)
    fail("cannot save {}: some of its weights are missing", plan.target.string());
  if (!fs::is_directory(folder, ignored)) {
    fail("cannot save {}: the folder {} does not exist", plan.target.string(), folder.string());
  }

  std::vector<fs::path> entries{plan.target};
  for (const PlannedFile& data : plan.data_files) entries.push_back(folder / data.name);
  for (const fs::path& entry : entries) {
    const fs::file_status status = fs::symlink_status(entry, ignored);
    if (!fs::exists(status)) continue;
    if (!fs::is_regular_file(status) && !fs::is_symlink(status)) {
      fail("cannot save {}: it is {}, not a file", entry.string(),
           fs::is_directory(status) ? "a folder" : "a pipe or a device");
    }
    std::string reader;
    if (!same_entry(origin.path, plan.target) && reads_data_at(origin, entry)) {
      reader = origin.path.filename();
    } else if (entry.extension() != ".onnx") {
      // A model that was copied or renamed still reads the data file of its old name.
      reader = other_reader(plan.target, entry, progress);
    }
    if (!reader.empty()) {
      fail("cannot save {}: that would overwrite {}, which {} still needs. Choose another name",
           plan.target.string(), entry.filename().string(), reader);
    }
  }
}

}  // namespace tare
