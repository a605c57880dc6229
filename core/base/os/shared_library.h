// Loading a library that is chosen at run time.
#pragma once

#include <filesystem>

namespace tare {

/// The address of a function in that library, which stays loaded. Throws an Error with the loader's
/// reason.
void* load_function(const std::filesystem::path& library, const char* name);

}  // namespace tare
