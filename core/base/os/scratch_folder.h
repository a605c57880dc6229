// Room among the system's temporary files, which does not stay taken after a kill.
#pragma once

#include <filesystem>
#include <memory>

namespace tare {

class Descriptor;

/// An empty private folder, removed with all that it holds. A program's first one also calls
/// remove_abandoned_scratch().
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  /// Locks the folder around path(), which says that it is in use. Saves lock path() itself.
  std::unique_ptr<Descriptor> lock_;
};

/// $TMPDIR, or else /tmp. It need not exist.
std::filesystem::path temporary_folder();

/// Removes the scratch folders of this user's programs that were killed. Ignores failures.
void remove_abandoned_scratch();

}  // namespace tare
