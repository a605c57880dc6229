// Running `tare` with little memory and processor time, as a hostile or huge model must allow.
#pragma once

#include "tests/support/programs.h"

namespace tare::testing {

struct Caps {
  /// On top of the threads' stacks.
  int memory_mib = 256;
  int processor_seconds = 20;
};

/// The shell commands that set these caps. A sanitizer needs more of both, so its build has none.
std::string cap_commands(const Caps& caps);

ProgramRun run_tare_capped(const std::vector<std::string>& arguments, const Caps& caps = {});

}  // namespace tare::testing
