#include "core/base/os/environment.h"

#include <cstdlib>

namespace tare {

void set_environment(const char* name, const char* value) {
  ::setenv(name, value, 1);
}

void set_environment_default(const char* name, const char* value) {
  ::setenv(name, value, 0);
}

}  // namespace tare
