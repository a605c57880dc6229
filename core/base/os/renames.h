// A series of renames that can be taken back when a later one fails.
#pragma once

#include <filesystem>
#include <vector>

namespace tare {

class Renames {
 public:
  /// The files that are replaced get a second name in `keeping`, a temporary folder on their file
  /// system.
  explicit Renames(std::filesystem::path keeping) : keeping_(std::move(keeping)) {}

  /// As replace_file().
  void replace(const std::filesystem::path& from, const std::filesystem::path& to);
  /// Goes back through the same states, last rename first. False if it got stuck on the way.
  bool undo();

 private:
  struct Rename {
    std::filesystem::path target;
    /// Where the old file is kept, unless the link could not be made. Empty if there was none.
    std::filesystem::path kept;
  };

  std::filesystem::path keeping_;
  std::vector<Rename> done_;
};

}  // namespace tare
