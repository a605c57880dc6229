// Running another program.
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
/// or when `poll`, which is called many times a second, throws. Its standard input is a pipe
/// that carries nothing, and closes when this program ends.
ChildExit run_child(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                    const std::filesystem::path& log, std::chrono::seconds limit,
                    const std::function<void()>& poll);

/// For a program that run_child() started: ends it as soon as its parent has ended, in whatever
/// way, also if that happened before this call.
void exit_with_parent();
/// The most memory that this program has held.
uint64_t peak_resident_bytes();

}  // namespace tare
