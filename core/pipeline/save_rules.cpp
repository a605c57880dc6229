#include "core/pipeline/save_rules.h"

#include <algorithm>

#include "core/base/os/staging_folder.h"
#include "core/pipeline/combine.h"

namespace tare {
namespace {

std::vector<std::filesystem::path> files_written_by(const WritePlan& plan) {
  std::vector<std::filesystem::path> files{plan.target};
  for (const PlannedFile& data : plan.data_files)
    files.push_back(folder_of(plan.target) / data.name);
  return files;
}

}  // namespace

SavedModel::SavedModel(const Snapshot& opened) : history(opened) {
  const Origin& origin = opened->origin();
  if (!origin.path.empty()) files.push_back(origin.path);
  for (const DataFile& data : origin.data_files) {
    if (data.file) files.push_back(data.file->path());
  }
}

SavedModel::SavedModel(History saved, const WritePlan& plan)
    : files(files_written_by(plan)), history(std::move(saved)) {}

void record_save(std::vector<SavedModel>& on_disk, SavedModel saved) {
  std::erase_if(on_disk, [&](const SavedModel& earlier) {
    std::error_code missing;
    return !earlier.files.empty() && equivalent(earlier.files[0], saved.files[0], missing);
  });
  on_disk.push_back(std::move(saved));
}

SaveRules::SaveRules(const Snapshot& source, const Outcome& outcome) {
  if (fidelity_of(outcome) == Fidelity::lossy) look_for_risk(outcome.plan, SavedModel(source));
}

SaveRules::SaveRules(const Combination& combination) {
  // The models are saved together and read the same data files, so one lossy result counts for all.
  if (std::ranges::count(combination.outcomes, Fidelity::lossy, fidelity_of) == 0) return;
  for (const Snapshot& source : combination.sources) {
    const SavedModel saved(source);
    for (const Outcome& outcome : combination.outcomes) look_for_risk(outcome.plan, saved);
  }
}

SaveRules::SaveRules(const History& result, const WritePlan& plan,
                     std::span<const SavedModel> sources) {
  for (const SavedModel& source : sources) {
    if (result.is_lossier_than(source.history)) look_for_risk(plan, source);
  }
}

void SaveRules::look_for_risk(const WritePlan& plan, const SavedModel& source) {
  for (const std::filesystem::path& written : files_written_by(plan)) {
    std::error_code missing;
    if (at_risk_ || !exists(written, missing)) continue;
    const auto replaced = std::ranges::find_if(
        source.files, [&](const auto& file) { return equivalent(file, written, missing); });
    if (replaced != source.files.end()) at_risk_ = *replaced;
  }
}

void SaveRules::check(Overwrite overwrite) const {
  if (!at_risk_ || overwrite == Overwrite::yes) return;
  fail<OverwriteRefused>("the result is lossy, and would replace its source {}",
                         at_risk_->filename().string());
}

void SaveRules::check(const Verification& verification) const {
  if (!at_risk_ || verification.verdict_for_saving() != Verification::Verdict::not_verified) return;
  throw VerdictMissing(fmt::format("nothing was written: a lossy result that is not verified does "
                                   "not replace its source {}. {}",
                                   at_risk_->filename().string(), summarize(verification)),
                       std::make_shared<const Verification>(verification));
}

}  // namespace tare
