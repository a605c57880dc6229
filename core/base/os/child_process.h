// Running another program, and taking turns with it. The two are joined by a socket, which is the
// child's standard input. It carries only signals of one byte; what they mean is in files.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tare {

class Descriptor;

struct ChildExit {
  bool timed_out = false;
  /// The signal that ended it, or 0.
  int signal = 0;
  int status = 0;
};

/// Destroying it kills the program.
class ChildProcess {
 public:
  /// Its output goes to the file `log`.
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               const std::filesystem::path& log);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Signals the child, and waits for its signal. Returns nothing if that came, and else why not.
  /// `poll` is called many times a second, and may throw.
  std::optional<ChildExit> take_turn(std::chrono::seconds limit, const std::function<void()>& poll);

 private:
  bool has_ended(int& status);

  std::unique_ptr<Descriptor> socket_;
  int id_ = 0;
  bool ended_ = false;
};

/// The child's side: calls `answer` for each signal of the parent, and then signals back. The
/// program ends as soon as its parent has, in whatever way, even in the middle of an answer.
[[noreturn]] void serve_parent(const std::function<void()>& answer);

/// The most memory that this program has held since it started, or since the last reset.
uint64_t peak_resident_bytes();
/// Also hands free memory back to the system.
void reset_peak_resident_bytes();

}  // namespace tare
