// Lays several models out with data files in common.
#pragma once

#include <filesystem>
#include <vector>

#include "core/base/progress.h"
#include "core/io/write/data_layout.h"

namespace tare {

/// Completes plans that have their models and their targets in one folder. `layout` needs no reach
/// and no names: the data files get names that no other model of the folder reads.
void plan_shared_data(std::vector<WritePlan>& plans, DataLayout layout, Progress& progress);

}  // namespace tare
