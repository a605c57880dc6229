#include "core/pipeline/saved_models.h"

#include <algorithm>

#include "core/base/os/staging_folder.h"
#include "core/pipeline/combine.h"

namespace tare {
namespace {

std::vector<std::filesystem::path> files_written_by(const WritePlan& plan) {
  std::vector<std::filesystem::path> files{plan.target};
  for (const PlannedFile& data : plan.data_files)
    files.push_back(folder_of(plan.target) / data.name);
  return files;
}

std::optional<std::filesystem::path> replaced_file(const WritePlan& plan,
                                                   const SavedModel& source) {
  std::error_code missing;
  for (const std::filesystem::path& written : files_written_by(plan)) {
    if (!exists(written, missing)) continue;
    for (const std::filesystem::path& file : source.files) {
      if (equivalent(file, written, missing)) return file;
    }
  }
  return std::nullopt;
}

}  // namespace

SavedModel::SavedModel(const Snapshot& opened) : history(opened) {
  const Origin& origin = opened->origin();
  if (!origin.path.empty()) files.push_back(origin.path);
  for (const DataFile& data : origin.data_files) {
    if (data.file) files.push_back(data.file->path());
  }
}

SavedModel::SavedModel(History saved, const WritePlan& plan)
    : files(files_written_by(plan)), history(std::move(saved)) {}

void record_save(std::vector<SavedModel>& on_disk, SavedModel saved) {
  std::erase_if(on_disk, [&](const SavedModel& earlier) {
    std::error_code missing;
    return !earlier.files.empty() && equivalent(earlier.files[0], saved.files[0], missing);
  });
  on_disk.push_back(std::move(saved));
}

std::optional<std::filesystem::path> source_at_risk(const History& result, const WritePlan& plan,
                                                    std::span<const SavedModel> on_disk) {
  for (const SavedModel& source : on_disk) {
    if (!result.is_lossier_than(source.history)) continue;
    if (auto file = replaced_file(plan, source)) return file;
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> source_at_risk(const Combination& combination) {
  // The models are saved together and read the same data files, so one lossy result counts for all.
  if (std::ranges::count(combination.outcomes, Fidelity::lossy, fidelity_of) == 0)
    return std::nullopt;
  for (const Snapshot& source : combination.sources) {
    for (const Outcome& outcome : combination.outcomes) {
      if (auto file = replaced_file(outcome.plan, SavedModel(source))) return file;
    }
  }
  return std::nullopt;
}

}  // namespace tare
