#include "core/base/os/terminal.h"

#include <csignal>

#include <fcntl.h>
#include <unistd.h>

namespace tare {

bool standard_error_is_terminal() {
  return ::isatty(STDERR_FILENO) != 0;
}

void survive_closed_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() gives the lowest free number.
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace tare
