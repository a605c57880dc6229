// What the signals of the operating system do to the program.
#pragma once

#include <string>

#include "core/base/progress.h"

namespace tare {

/// While one exists, Ctrl+C, SIGTERM and SIGHUP cancel its progress. Afterwards they are ignored,
/// since the program is about to end. There is one at a time.
class StopSignals {
 public:
  explicit StopSignals(Progress& progress);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();
};

/// Makes a write past a limit on file size fail with an error, and not end the program.
void survive_file_size_limit();

/// Libraries abort, or follow a null pointer, when they get no memory. From now on, a crash at a
/// moment when hardly any can be had ends the program with `status`, and not with the signal.
void exit_on_crash_without_memory(int status);

/// Whether a program gets this signal from a user or from a limit, and not through a fault of its
/// own. The kernel sends SIGKILL when memory runs out.
bool comes_from_outside(int signal);

/// "Segmentation fault", "Killed".
std::string signal_name(int signal);

}  // namespace tare
