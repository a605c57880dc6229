// Running another program, and the scratch folder that it is given.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tare {

struct ChildExit {
  bool timed_out = false;
  /// The signal that ended it, or 0.
  int signal = 0;
  int status = 0;
};

/// Runs a program to its end, with its output in the file `log`. It is killed when the time is up,
/// or when `poll`, which is called many times a second, throws.
ChildExit run_child(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                    const std::filesystem::path& log, std::chrono::seconds limit,
                    const std::function<void()>& poll);

/// For a child to call, so that it does not outlive a parent that is killed.
void exit_with_parent();
/// The most memory that this program has held.
uint64_t peak_resident_bytes();
/// A private folder among the system's temporary files, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tare
