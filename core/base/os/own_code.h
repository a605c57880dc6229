#pragma once

#include <filesystem>

namespace tare {

/// The folder of the program or shared library that holds the core, with symlinks resolved.
std::filesystem::path own_code_folder();

}  // namespace tare
