#include "core/commands/save.h"

#include <algorithm>

#include "core/base/os/new_folder.h"
#include "core/base/os/staging_folder.h"
#include "core/io/read/reader.h"
#include "core/io/write/data_names.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/writer.h"

namespace tare::commands {
namespace {

using Status = SaveResult::Status;
using Verdict = Verification::Verdict;

/// What differs between saving one model and saving several.
struct Saving {
  std::vector<WritePlan> plans;
  std::vector<Snapshot> sources;
  bool makes_folder = false;
  bool is_lossy = false;
  /// Runs the staged files, or the snapshots if that is null.
  std::function<std::vector<Verification>(const StagedSave*)> verify;
};

/// Sets the status if a verdict forbids the save.
bool verdicts_allow(const Saving& saving, SaveResult& result) {
  const auto first = [&](Verdict verdict) {
    return std::ranges::find(result.verifications, verdict, &Verification::verdict_for_saving);
  };
  const auto none = result.verifications.end();
  if (const auto found = first(Verdict::different); found != none) {
    const Origin& source = saving.sources[found - result.verifications.begin()]->origin();
    const std::string which = fmt::format("Compared with {}: ", source.path.filename().string());
    result.status = Status::different;
    result.failure = fmt::format("nothing was written. {}{}",
                                 saving.sources.size() > 1 ? which : "", summarize(*found));
    return false;
  }
  if (const auto found = first(Verdict::not_verified); found != none && result.source_at_risk) {
    fail(
        "nothing was written: a lossy result that is not verified does not replace its source "
        "{}. {}",
        result.source_at_risk->filename().string(), summarize(*found));
  }
  return true;
}

void carry_out(const Saving& saving, const SaveOptions& options, SaveResult& result,
               Progress& progress) {
  if (const std::string problem = storage_problem(saving.plans[0]); !problem.empty())
    fail("cannot save {}: {}", saving.plans[0].target.string(), problem);
  if (options.dry_run) {
    result.source_at_risk.reset();
    if (options.verify == Verify::always) result.verifications = saving.verify(nullptr);
    verdicts_allow(saving, result);
    return;
  }
  for (const WritePlan& plan : saving.plans) {
    require_unread(plan, options.all_files_read());
    if (options.only_new_files) require_new(plan.target);
  }
  if (result.source_at_risk && options.overwrite == Overwrite::no) {
    result.status = Status::needs_consent;
    result.failure = fmt::format("the result is lossy, and would replace its source {}",
                                 result.source_at_risk->filename().string());
    return;
  }
  std::optional<NewFolder> folder;
  if (saving.makes_folder) folder.emplace(folder_of(saving.plans[0].target));
  StagedSave staged(saving.plans, progress,
                    options.is_temporary ? Durability::none : Durability::synced);
  if (options.verify == Verify::always || (options.verify == Verify::if_lossy && saving.is_lossy) ||
      (options.verify == Verify::before_replacing_source && result.source_at_risk))
    result.verifications = saving.verify(&staged);
  if (!verdicts_allow(saving, result)) return;
  for (std::string& note : staged.commit(progress)) {
    if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(std::move(note));
  }
  result.status = Status::saved;
}

}  // namespace

std::vector<std::filesystem::path> SaveOptions::all_files_read() const {
  std::vector<std::filesystem::path> files = input_files(verification.inputs);
  files.insert(files.end(), files_read.begin(), files_read.end());
  return files;
}

const Verification* SaveResult::verification() const {
  return verifications.empty() ? nullptr : &verifications.front();
}

void SaveResult::throw_if_failed() const {
  if (status == Status::failed) throw Error(failure, failure_number);
}

void attempt(SaveResult& result, const std::function<void()>& step) {
  try {
    step();
  } catch (const Cancelled&) {
    throw;
  } catch (const PartlySaved&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    result.status = Status::failed;
    result.failure = error.what();
    result.failure_number = error.number();
  }
}

void check_destination(const std::filesystem::path& destination, const Model& source,
                       const SaveOptions& options) {
  if (options.dry_run) return;
  require_unread(destination, options.all_files_read());
  check_model_destination(destination, source.origin().path);
}

void require_new(const std::filesystem::path& destination) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_of(destination), error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name == destination.filename() || is_own_data_name(destination, name))
      fail("{} exists already", name);
  }
  // A folder that cannot be listed may still be written to.
  if (exists(symlink_status(destination, error)))
    fail("{} exists already", destination.filename().string());
}

SaveResult run(const SaveRequest& request, Progress& progress) {
  const History& history = request.history;
  const SavedModel opened(history.opened());
  const std::span<const SavedModel> on_disk =
      request.on_disk.empty() ? std::span(&opened, 1) : request.on_disk;
  SaveResult result{.source_at_risk = source_at_risk(history, request.plan, on_disk),
                    .notes = request.plan.notes};
  const auto run_both = [&](const StagedSave* staged) {
    const Snapshot written = staged ? read_model(staged->staged_model(), progress) : nullptr;
    return std::vector{verify(history, request.options.verification, progress, written)};
  };
  attempt(result, [&] {
    carry_out({{request.plan},
               {history.opened()},
               false,
               history.fidelity() == Fidelity::lossy,
               run_both},
              request.options, result, progress);
  });
  return result;
}

SaveResult run(const SaveCombinationRequest& request, Progress& progress) {
  const Combination& combination = request.combination;
  SaveResult result{.source_at_risk = source_at_risk(combination), .notes = combination.notes};
  const auto run_all = [&](const StagedSave* staged) {
    std::vector<Snapshot> models;
    models.reserve(combination.outcomes.size());
    for (const Outcome& outcome : combination.outcomes) {
      models.push_back(staged ? read_model(staged->staged_model(models.size()), progress)
                              : outcome.model);
    }
    return verify_combination(combination, models, request.options.verification, progress);
  };
  attempt(result, [&] {
    carry_out(
        {combination.plans(), combination.sources, combination.kind == Combination::Kind::share,
         std::ranges::count(combination.outcomes, Fidelity::lossy, fidelity_of) > 0, run_all},
        request.options, result, progress);
  });
  return result;
}

}  // namespace tare::commands
