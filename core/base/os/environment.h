// Changing this program's environment, for the libraries that read it. Only before threads start.
#pragma once

namespace tare {

void set_environment(const char* name, const char* value);
/// Leaves a value that the user has set.
void set_environment_default(const char* name, const char* value);

}  // namespace tare
