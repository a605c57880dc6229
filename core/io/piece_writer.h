#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/io/write_plan.h"

namespace tare {

/// Streams a planned file into `folder` on all cores, in flat memory, and syncs it. Errors name
/// the file as `shown`.
void write_pieces(const PlannedFile& file, const std::filesystem::path& folder,
                  const std::filesystem::path& shown, Progress& progress);

}  // namespace tare
