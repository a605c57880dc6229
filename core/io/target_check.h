// Refuses a save that would harm a model other than the one at the target.
#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/io/write_plan.h"

namespace tare {

/// Throws an Error that says why the plan cannot be saved at its target. Changes nothing.
void check_target(const WritePlan& plan, Progress& progress);

/// Whether replacing or removing this folder entry would take weights from the model.
bool reads_data_at(const Origin& origin, const std::filesystem::path& entry);
/// The name of a model beside `target`, other than that, which reads `entry`; or "".
std::string other_reader(const std::filesystem::path& target, const std::filesystem::path& entry,
                         Progress& progress);
/// True also for a link that leads nowhere.
bool entry_exists(const std::filesystem::path& path);

}  // namespace tare
