// Real faults at the level of system calls: kills, errors and limits. Each reaches only the action
// that it is given.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tare::testing {

using Action = std::function<void()>;

/// Runs `action` in a child process, and kills it just before the call that would be its change
/// number `step` to a file or a folder. False if it ended first.
bool killed_before_step(int step, const Action& action);

enum class Calls : uint8_t { reserve, write, read, sync, write_back, rename, link, kernel_copy };

/// As error_of(), in a thread in which these calls fail with the errno `error`.
std::string error_with_failing(const std::vector<Calls>& calls, int error, const Action& action);
/// As error_of(), in a thread to which permissions apply even if the tests run as root.
std::string error_without_privilege(const Action& action);

/// Lowers the process's limit on open files for as long as it lives.
class OpenFileLimit {
 public:
  explicit OpenFileLimit(uint64_t most);
  OpenFileLimit(const OpenFileLimit&) = delete;
  OpenFileLimit& operator=(const OpenFileLimit&) = delete;
  ~OpenFileLimit();

 private:
  uint64_t before_;
};

}  // namespace tare::testing
