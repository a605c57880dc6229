// Writes the pieces of a PlannedFile to disk, streaming each from where its bytes are now.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/io/write/write_plan.h"

namespace tare {

enum class Durability : uint8_t { synced, none };

/// Streams a planned file into `folder` on all cores, in flat memory. Errors name it as `shown`.
void write_pieces(const PlannedFile& file, const std::filesystem::path& folder,
                  const std::filesystem::path& shown, Progress& progress,
                  Durability durability = Durability::synced);

/// Stages the file beside `target` and renames it there. What read the old file keeps working.
void write_atomically(const PlannedFile& file, const std::filesystem::path& target,
                      const std::filesystem::path& shown, Progress& progress);

}  // namespace tare
