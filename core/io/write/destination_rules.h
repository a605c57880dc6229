// Which paths a model may be saved to. Destination applies these rules to every save; a command
// also asks before its work begins.
#pragma once

#include <filesystem>
#include <span>

#include "core/io/write/write_plan.h"

namespace tare {

/// Throws an Error if `target` is anything but a model, an empty file, a link or a free name, or
/// if its extension names another format. `source`, the model's own path, may have any name.
void check_model_destination(const std::filesystem::path& target,
                             const std::filesystem::path& source);

/// Throws an Error if `written` is one of the files that the same command reads, under any name.
void require_unread(const std::filesystem::path& written,
                    std::span<const std::filesystem::path> read);
/// The same for every file of a plan.
void require_unread(const WritePlan& plan, std::span<const std::filesystem::path> read);

/// Throws an Error if the entry exists and is neither a file nor a link.
void require_replaceable(const std::filesystem::path& entry);

}  // namespace tare
