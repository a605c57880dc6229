// Plans the saving of several models that share data files, so that a common weight is stored once.
#pragma once

#include <filesystem>
#include <vector>

#include "core/base/progress.h"
#include "core/io/write/data_layout.h"

namespace tare {

/// Completes the plans, of which only `model` and `target` are set; all targets are in one folder.
/// The `reach` and `name_of` of `layout` are ignored: the data files get names that no other model
/// in the folder reads.
void plan_shared_data(std::vector<WritePlan>& plans, DataLayout layout, Progress& progress);

}  // namespace tare
