#pragma once

#include <filesystem>

namespace tare {

/// Removes a temporary folder with all it holds, and ignores failures. Freeing gigabytes takes
/// longer than a cancel may, so large files lose their names now and their space a moment later.
void remove_folder(const std::filesystem::path& folder) noexcept;

}  // namespace tare
