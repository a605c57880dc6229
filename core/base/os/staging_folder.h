// A hidden folder beside a file that is about to be replaced, in which its successor is made.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/os/descriptor.h"

namespace tare {

class StagingFolder {
 public:
  using LooseEnds = std::function<void(const std::vector<std::string>& names)>;

  /// Also removes the folders that killed saves of this target left behind, after giving `tidy`
  /// the names that they noted.
  explicit StagingFolder(const std::filesystem::path& target, const LooseEnds& tidy = {});
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::filesystem::path& path() const { return path_; }
  /// The files beside the target that might serve nothing if the program were killed from now on.
  void note_loose_ends(const std::vector<std::string>& names) const;

 private:
  std::filesystem::path path_;
  /// Holds a lock, which tells other saves that the folder is not abandoned.
  std::unique_ptr<Descriptor> lock_;
};

/// The folder that holds `file`; never empty.
std::filesystem::path folder_of(const std::filesystem::path& file);
/// Whether both paths name the same entry of the same folder, whatever that entry links to.
bool same_entry(const std::filesystem::path& left, const std::filesystem::path& right);
/// Errors speak of `shown`, the folder that the user knows.
void make_folder(const std::filesystem::path& path, const std::filesystem::path& shown);
/// Does nothing unless `from` is a regular file.
void copy_permissions(const std::filesystem::path& from, const std::filesystem::path& to);
/// Renames durably, and gives the file the permissions of the one that it replaces.
void replace_file(const std::filesystem::path& from, const std::filesystem::path& to);
/// Gives a file a second name: a hard link, or a synced copy where there are none.
void link_or_copy(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace tare
