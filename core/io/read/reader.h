// Opens a model without reading its weights: each large tensor is noted as a range of a file.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct ReadOptions {
  /// Open a model whose data files are missing or short, and say so in its origin.
  bool allow_missing_data = false;
};

/// Throws an Error that names the file and the cause.
Snapshot read_model(const std::filesystem::path& path, Progress& progress,
                    const ReadOptions& options = {});

/// Reads a model that is in memory and has no data files.
Snapshot read_model_bytes(std::string bytes, Progress& progress);

}  // namespace tare
