// Executes a WritePlan. Killed at any instant, the target holds the old model or the new one.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/io/write_plan.h"

namespace tare {

class StagingFolder;

/// A save that is written and synced in a temporary folder beside the target, where it can be
/// tried out. Destroying it without commit() leaves no trace.
class StagedSave {
 public:
  StagedSave(WritePlan plan, Progress& progress);
  ~StagedSave();

  /// The complete new model, with its data files beside it.
  std::filesystem::path staged_model() const;
  /// Puts the files in place, and returns the plan's notes and its own. Snapshots that read from
  /// replaced files keep working. `after_step` is called after each change to the folder.
  std::vector<std::string> commit(const std::function<void()>& after_step = [] {});

 private:
  /// Moves the data files in `source`, then its model, to the target's folder.
  void switch_to(const std::filesystem::path& source, const std::vector<std::string>& data_names,
                 const std::function<void()>& after_step) const;

  WritePlan plan_;
  std::unique_ptr<StagingFolder> folder_;
  /// The names that the data files have while a model of the same name is being replaced.
  std::vector<std::string> interim_names_;
};

/// Stages and commits. On an error or a cancel, the files are as they were.
std::vector<std::string> save(WritePlan plan, Progress& progress);

}  // namespace tare
