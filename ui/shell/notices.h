// What the window says after opening or saving a model.
#pragma once

#include <optional>

#include "core/pipeline/combine.h"
#include "core/pipeline/verify.h"
#include "ui/common/notice_bar.h"
#include "ui/document/source_watch.h"

namespace tare::ui {

/// Nothing for a model that opened without a warning.
std::optional<Notice> origin_notice(const Origin& origin);
/// Without its offer.
Notice disk_change_notice(const DiskChange& change, const Document& document);
Notice saved_notice(const std::filesystem::path& path, uint64_t bytes,
                    const std::vector<std::string>& notes);
/// What was saved and where, what was done, and whether it was verified. These are also for a
/// result that was not saved because its outputs differ. `was_lossy` tells of the steps before the
/// outcome's.
Notice optimized_notice(const Outcome& outcome, const VerifiedSave& save, bool was_lossy);
Notice combined_notice(const Combination& combination, const CombinedSave& save);

}  // namespace tare::ui
