#pragma once

#include <filesystem>
#include <vector>

namespace tare {

/// Makes a folder, and those above it, unless they exist. Those that it made go again with it if
/// nothing was put in them.
class NewFolder {
 public:
  explicit NewFolder(const std::filesystem::path& path);
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;
  ~NewFolder() { remove_if_empty(); }

 private:
  void remove_if_empty();

  /// Innermost first.
  std::vector<std::filesystem::path> made_;
};

}  // namespace tare
