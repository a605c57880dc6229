#include "core/io/write/writer.h"

#include <algorithm>
#include <future>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/os/descriptor_cache.h"
#include "core/base/os/folder_lock.h"
#include "core/base/os/renames.h"
#include "core/base/os/staging_folder.h"
#include "core/io/write/data_names.h"
#include "core/io/write/destination.h"
#include "core/io/write/destination_stamps.h"
#include "core/io/write/model_encoder.h"
#include "core/io/write/piece_writer.h"
#include "core/io/write/storage.h"
#include "core/ir/validate.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

std::vector<WritePlan> alone(WritePlan plan) {
  std::vector<WritePlan> plans;
  plans.push_back(std::move(plan));
  return plans;
}

/// What staging folders are named after, so that the same save finds them again.
fs::path staging_key(const std::vector<WritePlan>& plans) {
  const fs::path& target = plans[0].target;
  return plans.size() == 1 ? target : target.parent_path() / shared_data_name(1, std::nullopt);
}

/// None unless a data file is replaced, which one rename cannot do together with its model.
std::vector<std::string> choose_interim_names(const std::vector<WritePlan>& plans) {
  const fs::path folder = folder_of(plans[0].target);
  const std::vector<PlannedFile>& files = plans[0].data_files;
  const auto exists = [&](const PlannedFile& data) { return entry_exists(folder / data.name); };
  if (std::ranges::none_of(plans, entry_exists, &WritePlan::target) ||
      std::ranges::none_of(files, exists))
    return {};
  std::vector<std::string> names;
  for (const PlannedFile& data : files) {
    int attempt = 1;
    while (entry_exists(folder / interim_name(data.name, attempt))) ++attempt;
    names.push_back(interim_name(data.name, attempt));
  }
  return names;
}

/// Makes `file` take its weights from `written`, which lies at `path`, so that none is read or
/// computed a second time.
PlannedFile reusing(PlannedFile file, const PlannedFile& written, const fs::path& path) {
  const SourceFilePtr source = SourceFile::open(path);
  std::unordered_map<const Payload*, uint64_t> offsets;
  for (const Piece& piece : written.pieces) offsets[piece.bytes.get()] = piece.offset;
  for (Piece& piece : file.pieces) {
    const auto found = offsets.find(piece.bytes.get());
    if (found != offsets.end())
      piece.bytes = file_payload({source, found->second, piece.bytes->size()});
  }
  return file;
}

void remove_files(const fs::path& folder, const std::vector<std::string>& names) {
  std::error_code ignored;
  for (const std::string& name : names) fs::remove(folder / name, ignored);
}

}  // namespace

StagedSave::StagedSave(WritePlan plan, Progress& progress)
    : StagedSave(alone(std::move(plan)), progress) {}

StagedSave::StagedSave(std::vector<WritePlan> plans, Progress& progress, Durability durability)
    : plans_(std::move(plans)),
      target_folder_(folder_of(plans_[0].target)),
      durability_(durability) {
  // Each takes a walk over the whole graph, so they run side by side.
  std::future<void> checked = std::async(std::launch::async, [this] {
    for (const WritePlan& plan : plans_) validate(*plan.model);
  });
  std::vector<PlannedFile> models(plans_.size());
  std::ranges::transform(plans_, models.begin(),
                         [](const WritePlan& plan) { return model_file(plan); });
  checked.get();
  prepare(progress);
  write_files(models, progress);
  progress.check();
}

void StagedSave::prepare(Progress& progress) {
  const FolderLock lock(target_folder_, progress);
  stamps_ = std::make_unique<DestinationStamps>(plans_);
  Destination destination(plans_, progress);
  destination.check();
  staging_ = std::make_unique<StagingFolder>(
      staging_key(plans_), [&](const std::vector<std::string>& loose_ends) {
        remove_files(target_folder_, destination.unread(loose_ends));
      });

  Destination::OldData old = destination.old_data();
  needless_ = std::move(old.needless);
  notes_ = plans_[0].notes;
  notes_.insert(notes_.end(), old.notes.begin(), old.notes.end());
  interim_names_ = choose_interim_names(plans_);
}

StagedSave::~StagedSave() = default;

fs::path StagedSave::staged_model(size_t index) const {
  return staging_->path() / plans_[index].target.filename();
}

fs::path StagedSave::interim_folder() const {
  return staging_->path() / ".interim";
}

void StagedSave::write_files(std::span<const PlannedFile> models, Progress& progress) const {
  uint64_t bytes = 0;
  for (const ListedFile& file : list_files(plans_)) bytes += file.bytes;
  progress.begin("Writing", bytes);
  for (const PlannedFile& data : data_files())
    write_pieces(data, staging_->path(), target_folder_ / data.name, progress, durability_);
  if (!interim_names_.empty()) make_folder(interim_folder(), target_folder_);
  for (size_t index = 0; index < plans_.size(); ++index) {
    const WritePlan& plan = plans_[index];
    const PlannedFile& model = models[index];
    write_pieces(model, staging_->path(), plan.target, progress, durability_);
    if (interim_names_.empty()) continue;
    write_pieces(reusing(model_file(plan, interim_names_), model, staged_model(index)),
                 interim_folder(), plan.target, progress);
  }
}

void StagedSave::switch_to(const fs::path& source,
                           const std::vector<std::string>& data_names) const {
  Renames renames(source);
  try {
    for (size_t file = 0; file < data_files().size(); ++file) {
      const std::string& name = data_files()[file].name;
      renames.replace(source / name,
                      target_folder_ / (data_names.empty() ? name : data_names[file]));
    }
    for (const WritePlan& plan : plans_)
      renames.replace(source / plan.target.filename(), plan.target);
  } catch (const Error& error) {
    if (renames.undo()) throw;
    fail<PartlySaved>("{}. Some files were replaced before that; each model is whole, old or new",
                      error.what());
  }
}

void StagedSave::give_final_names() {
  try {
    switch_to(staging_->path(), {});
    remove_files(target_folder_, interim_names_);
  } catch (const Error& error) {
    notes_.push_back(fmt::format(
        "The result is saved, but reads its weights from {} and the like until it is saved again: "
        "{}.",
        interim_names_[0], error.what()));
  }
}

std::vector<std::string> StagedSave::commit(Progress& progress) {
  const FolderLock lock(target_folder_, progress);
  progress.commit();
  stamps_->require_unchanged();
  std::vector<std::string> loose_ends = needless_;
  for (const PlannedFile& data : data_files()) loose_ends.push_back(data.name);
  staging_->note_loose_ends(loose_ends);

  std::vector<fs::path> going = targets_of(plans_);
  for (const std::string& name : loose_ends) going.push_back(target_folder_ / name);
  pin_files(going, staging_key(plans_));

  if (interim_names_.empty()) {
    switch_to(staging_->path(), {});
  } else {
    for (const PlannedFile& data : data_files()) {
      link_or_copy(staging_->path() / data.name, interim_folder() / data.name);
      // A private model must not be readable by others for a moment.
      copy_permissions(target_folder_ / data.name, interim_folder() / data.name);
    }
    switch_to(interim_folder(), interim_names_);
    give_final_names();
  }

  remove_files(target_folder_, needless_);
  staging_.reset();
  return notes_;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved from.
std::vector<std::string> save(WritePlan plan, Progress& progress) {
  StagedSave staged(std::move(plan), progress);
  return staged.commit(progress);
}

}  // namespace tare
