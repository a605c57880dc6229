// Running the built programs as a user would.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/models.h"

namespace tare::testing {

struct ProgramRun {
  /// The exit status, or minus the signal that ended it.
  int status = 0;
  std::string out;
  std::string error;
};

/// `while_running` is given the process's id, and may signal it.
ProgramRun run_program(const std::filesystem::path& path, std::vector<std::string> arguments,
                       const std::function<void(int)>& while_running = {});
ProgramRun run_tare(std::vector<std::string> arguments);

}  // namespace tare::testing
