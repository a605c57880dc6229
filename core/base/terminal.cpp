#include "core/base/terminal.h"

#include <unistd.h>

namespace tare {

bool standard_error_is_terminal() {
  return ::isatty(STDERR_FILENO) != 0;
}

}  // namespace tare
