// Writes a report about a model to a file.
#pragma once

#include <filesystem>
#include <string>

#include "core/base/os/staging_folder.h"
#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

/// Throws an Error if `path` is no place for a report: a folder, a device, a model, or a data file
/// of this model or of one beside it.
void check_report_target(const std::filesystem::path& path, const Origin& origin,
                         Progress& progress);

/// A report that is written beside its target, so that little can fail once other files are saved.
class StagedReport {
 public:
  /// Checks the target.
  StagedReport(const std::filesystem::path& path, std::string text, const Origin& origin,
               Progress& progress);

  void commit() const;

 private:
  std::filesystem::path target_;
  StagingFolder folder_;
};

/// Checks the target and replaces it atomically. A symlink stays, and leads to the new file.
void write_report(const std::filesystem::path& path, std::string text, const Origin& origin,
                  Progress& progress);

}  // namespace tare
