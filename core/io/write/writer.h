// Carries out a WritePlan. Files are written to a temporary folder and then renamed into place, so
// if the process is killed at any instant, the target holds either the old model or the new one.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/io/write/piece_writer.h"
#include "core/io/write/write_plan.h"

namespace tare {

class StagingFolder;
class DestinationStamps;

/// A save failed among its renames, and so did taking them back. Each model is whole, but some
/// files are new. Every other error of a save leaves the files as they were.
class PartlySaved : public Error {
 public:
  using Error::Error;
};

/// A save that is written and synced in a temporary folder beside the target, where it can be
/// tried out. Destroying it without commit() leaves no trace.
class StagedSave {
 public:
  StagedSave(WritePlan plan, Progress& progress);
  /// Models that go to one folder and have the same data files.
  StagedSave(std::vector<WritePlan> plans, Progress& progress,
             Durability durability = Durability::synced);
  ~StagedSave();

  /// The complete new model, with its data files beside it.
  std::filesystem::path staged_model(size_t index = 0) const;
  /// Puts the files in place, and returns the plan's notes and its own. Snapshots that read from
  /// replaced files keep working. Throws if another program has written one of them meanwhile.
  std::vector<std::string> commit(Progress& progress);

 private:
  const std::vector<PlannedFile>& data_files() const { return plans_[0].data_files; }
  /// Holds the interim models and a second name for each data file.
  std::filesystem::path interim_folder() const;
  /// Looks at what the folder holds, and makes the staging folder.
  void prepare(Progress& progress);
  void write_files(std::span<const PlannedFile> models, Progress& progress) const;
  /// Moves the data files in `source`, then its models, to the target's folder: all or none.
  void switch_to(const std::filesystem::path& source,
                 const std::vector<std::string>& data_names) const;
  /// Goes from the interim files to the final ones. The new models are in place by then, so a
  /// failure only gives a note.
  void give_final_names();

  std::vector<WritePlan> plans_;
  std::filesystem::path target_folder_;
  Durability durability_;
  std::unique_ptr<const DestinationStamps> stamps_;
  std::unique_ptr<StagingFolder> staging_;
  /// The names that the data files have while a model of the same name is being replaced.
  std::vector<std::string> interim_names_;
  /// The data files that nothing needs once the save is done.
  std::vector<std::string> needless_;
  std::vector<std::string> notes_;
};

/// Stages and commits. On an error or a cancel, the files are as they were.
std::vector<std::string> save(WritePlan plan, Progress& progress);

}  // namespace tare
