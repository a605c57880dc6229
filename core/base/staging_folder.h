// A hidden folder beside a file that is about to be replaced, in which its successor is made.
#pragma once

#include <filesystem>
#include <memory>

#include "core/base/descriptor.h"

namespace tare {

class StagingFolder {
 public:
  /// Also removes the folders that killed saves of this target left behind.
  explicit StagingFolder(const std::filesystem::path& target);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  /// Holds a lock, which tells other saves that the folder is not abandoned.
  std::unique_ptr<Descriptor> lock_;
};

/// The folder that holds `file`; never empty.
std::filesystem::path folder_of(const std::filesystem::path& file);
/// Whether both paths name the same entry of the same folder, whatever that entry links to.
bool same_entry(const std::filesystem::path& left, const std::filesystem::path& right);
/// Renames durably, and gives the file the permissions of the one that it replaces.
void replace_file(const std::filesystem::path& from, const std::filesystem::path& to);
/// Gives a file a second name: a hard link, or a synced copy where there are none.
void link_or_copy(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace tare
