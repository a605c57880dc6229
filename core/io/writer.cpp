#include "core/io/writer.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/staging_folder.h"
#include "core/io/data_names.h"
#include "core/io/model_encoder.h"
#include "core/io/piece_writer.h"
#include "core/io/target_check.h"
#include "core/ir/validate.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

/// Holds the interim model and a second name for each data file.
fs::path interim_folder(const fs::path& staged_model) {
  return staged_model.string() + ".interim";
}

/// None unless a data file is replaced, which one rename cannot do together with its model.
std::vector<std::string> choose_interim_names(const WritePlan& plan) {
  const fs::path folder = folder_of(plan.target);
  const auto exists = [&](const PlannedFile& data) { return entry_exists(folder / data.name); };
  if (!entry_exists(plan.target) || std::ranges::none_of(plan.data_files, exists)) return {};
  std::vector<std::string> names;
  for (const PlannedFile& data : plan.data_files) {
    int attempt = 1;
    while (entry_exists(folder / interim_name(data.name, attempt))) ++attempt;
    names.push_back(interim_name(data.name, attempt));
  }
  return names;
}

void remove_pinned(const fs::path& entry) {
  std::error_code ignored;
  SourceFile::pin(entry);
  fs::remove(entry, ignored);
}

/// Removes interim files, and the data files of a model that was saved over and no longer has them.
void clear_old_data(const WritePlan& plan, std::vector<std::string>& notes) {
  const Origin& origin = plan.model->origin();
  const fs::path folder = folder_of(plan.target);
  const bool in_place = same_entry(origin.path, plan.target);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (is_interim_name(plan.target, entry.path().filename().string()) &&
        (in_place || !reads_data_at(origin, entry))) {
      remove_pinned(entry);
    }
  }
  if (!in_place) return;
  for (const DataFile& old : origin.data_files) {
    const std::string name = fs::path(old.location).lexically_normal();
    const bool rewritten = name == plan.target.filename() ||
                           std::ranges::count(plan.data_files, name, &PlannedFile::name) > 0;
    if (rewritten || !entry_exists(folder / name)) continue;
    Progress uninterrupted;
    if (is_own_data_name(plan.target, name) &&
        other_reader(plan.target, folder / name, uninterrupted).empty()) {
      remove_pinned(folder / name);
    } else {
      notes.push_back(fmt::format(
          "{} was left in place. This model no longer needs it, but another one may.", name));
    }
  }
}

}  // namespace

StagedSave::StagedSave(WritePlan plan, Progress& progress) : plan_(std::move(plan)) {
  check_target(plan_, progress);
  validate(*plan_.model);
  progress.begin("Writing", plan_.total_bytes());
  const fs::path folder = folder_of(plan_.target);
  folder_ = std::make_unique<StagingFolder>(plan_.target);
  for (const PlannedFile& data : plan_.data_files) {
    write_pieces(data, folder_->path(), folder / data.name, progress);
  }
  write_pieces(model_file(plan_), folder_->path(), plan_.target, progress);

  interim_names_ = choose_interim_names(plan_);
  if (!interim_names_.empty()) {
    fs::create_directory(interim_folder(staged_model()));
    write_pieces(model_file(plan_, interim_names_), interim_folder(staged_model()), plan_.target,
                 progress);
  }
  progress.check();
}

StagedSave::~StagedSave() = default;

fs::path StagedSave::staged_model() const {
  return folder_->path() / plan_.target.filename();
}

void StagedSave::switch_to(const fs::path& source, const std::vector<std::string>& data_names,
                           const std::function<void()>& after_step) const {
  const fs::path folder = folder_of(plan_.target);
  std::vector<fs::path> added;
  try {
    for (size_t file = 0; file < plan_.data_files.size(); ++file) {
      const std::string& name = plan_.data_files[file].name;
      const fs::path entry = folder / (data_names.empty() ? name : data_names[file]);
      replace_file(source / name, entry);
      added.push_back(entry);
      after_step();
    }
    replace_file(source / plan_.target.filename(), plan_.target);
  } catch (const Error&) {
    // The model at the target does not refer to these, so they would only be litter.
    std::ranges::for_each(added, remove_pinned);
    throw;
  }
  after_step();
}

std::vector<std::string> StagedSave::commit(const std::function<void()>& after_step) {
  SourceFile::pin(plan_.target);
  for (const PlannedFile& data : plan_.data_files)
    SourceFile::pin(folder_of(plan_.target) / data.name);

  if (!interim_names_.empty()) {
    const fs::path interim = interim_folder(staged_model());
    for (const PlannedFile& data : plan_.data_files) {
      link_or_copy(folder_->path() / data.name, interim / data.name);
    }
    switch_to(interim, interim_names_, after_step);
  }
  switch_to(folder_->path(), {}, after_step);

  std::vector<std::string> notes = plan_.notes;
  clear_old_data(plan_, notes);
  folder_.reset();
  return notes;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved from.
std::vector<std::string> save(WritePlan plan, Progress& progress) {
  StagedSave staged(std::move(plan), progress);
  return staged.commit();
}

}  // namespace tare
