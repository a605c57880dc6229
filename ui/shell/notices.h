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
/// After Save, Save As or Extract Part.
Notice model_saved_notice(const History& history, const WritePlan& plan, const VerifiedSave& save,
                          bool with_verdict);
/// For a result that was not saved because its outputs differ.
Notice refused_notice(const std::filesystem::path& path, const Verification& verification);
/// What was saved and where, what was done, and whether it was verified. `history` ends with the
/// outcome, and the sizes and the verdict are for all of it.
Notice optimized_notice(const History& history, const Outcome& outcome, const VerifiedSave& save);
/// Also for models that were not saved because their outputs differ.
Notice combined_notice(const Combination& combination, const CombinedSave& save);

}  // namespace tare::ui
