#pragma once

#include <filesystem>
#include <memory>

#include "core/base/progress.h"

namespace tare {

class Descriptor;

/// Makes saves to one folder take turns at the few steps that must not interleave. Where a folder
/// cannot be locked, or another program never lets go, it holds nothing.
class FolderLock {
 public:
  /// Throws Cancelled while it waits.
  FolderLock(const std::filesystem::path& folder, const Progress& progress);
  ~FolderLock();

 private:
  std::unique_ptr<Descriptor> folder_;
};

}  // namespace tare
