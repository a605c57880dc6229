// What the window says after opening or saving a model.
#pragma once

#include <optional>

#include "core/commands/goals.h"
#include "core/commands/optimize.h"
#include "ui/common/notice_bar.h"
#include "ui/document/source_watch.h"

namespace tare::ui {

/// Nothing for a model that opened without a warning.
std::optional<Notice> origin_notice(const Origin& origin);
/// Without its offer.
Notice disk_change_notice(const DiskChange& change, const Document& document);
Notice saved_notice(const std::filesystem::path& path, uint64_t bytes,
                    const std::vector<std::string>& notes);
/// Of a single model. "Not verified" if nothing was run.
Verification verdict_of(const commands::SaveResult& save);
/// After Save, Save As or Extract Part.
Notice model_saved_notice(const History& history, const WritePlan& plan,
                          const commands::SaveResult& save);
/// For a result that was not saved because its outputs differ.
Notice refused_notice(const std::filesystem::path& path, const Verification& verification);
/// What was saved and where, what was done, and whether it was verified, for the whole history.
Notice optimized_notice(const commands::OptimizeResult& result);
/// For an Optimize & Save that wrote nothing, since that would have saved next to nothing.
Notice useless_copy_notice(const Outcome& outcome);
QString advice_sentence(const std::optional<commands::Advice>& advice);
/// Also for models that were not saved because their outputs differ.
Notice combined_notice(const Combination& combination, const commands::SaveResult& save);

}  // namespace tare::ui
