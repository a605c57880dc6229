#include "core/io/write/destination.h"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/os/staging_folder.h"
#include "core/base/text.h"
#include "core/io/file_kinds.h"
#include "core/io/read/reader.h"
#include "core/io/write/data_names.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/storage.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

std::string left_in_place_note(const std::vector<std::string>& names) {
  if (names.size() == 1) {
    return fmt::format("{} was left in place. This model no longer needs it, but another one may.",
                       names[0]);
  }
  return fmt::format(
      "{} and {} were left in place. This model no longer needs them, but another one may.",
      names[0], counted(names.size() - 1, "more data file"));
}

std::string replacement_note(const std::vector<std::string>& models,
                             const std::vector<std::string>& removed) {
  const std::string note = fmt::format("This replaced the {} at {}",
                                       models.size() == 1 ? "model that was" : "models that were",
                                       fmt::join(models, ", "));
  if (removed.empty()) return note + ".";
  if (removed.size() == 1) return fmt::format("{}, and removed {}.", note, removed[0]);
  return fmt::format("{}, and removed {} and {}.", note, removed[0],
                     counted(removed.size() - 1, "more data file"));
}

}  // namespace

std::vector<fs::path> targets_of(std::span<const WritePlan> plans) {
  std::vector<fs::path> targets;
  targets.reserve(plans.size());
  for (const WritePlan& plan : plans) targets.push_back(plan.target);
  return targets;
}

bool entry_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

Destination::Destination(std::span<const WritePlan> plans, Progress& progress)
    : plans_(plans),
      folder_(folder_of(plans[0].target)),
      progress_(progress),
      bystanders_(folder_, targets_of(plans), progress) {
  for (const WritePlan& plan : plans) note_replaced_data(plan);
  for (const WritePlan& plan : plans) {
    Origin origin = plan.model->origin();
    if (same_entry(origin.path, plan.target)) continue;
    // A model that was made from several has no path, and may be saved over one of them.
    if (origin.path.empty()) {
      std::erase_if(origin.data_files, [&](const DataFile& data) {
        return replaced_data_.contains(fs::path(data.location).lexically_normal());
      });
    }
    bystanders_.add(origin);
  }
}

void Destination::note_replaced_data(const WritePlan& plan) {
  const auto note = [&](const Origin& origin) {
    for (const DataFile& data : origin.data_files)
      replaced_data_.insert(fs::path(data.location).lexically_normal());
  };
  const Origin& source = plan.model->origin();
  if (source.file && same_entry(source.path, plan.target) && source.file->is_at(plan.target) &&
      !source.file->changed_on_disk())
    return note(source);
  if (!holds_model(plan.target)) return;
  if (std::error_code missing; !fs::equivalent(source.path, plan.target, missing))
    other_models_.push_back(plan.target.filename());
  try {
    note(read_model(plan.target, progress_, {.allow_missing_data = true})->origin());
  } catch (const Error&) {
    progress_.check();  // What cannot be read has no data files.
  }
}

void Destination::check() {
  std::error_code ignored;
  for (const WritePlan& plan : plans_) {
    const std::string target = plan.target;
    if (plan.model->origin().data_missing)
      fail("cannot save {}: some of its weights are missing", target);
    if (const std::string problem = storage_problem(plan); !problem.empty())
      fail("cannot save {}: {}", target, problem);
    if (!fs::is_directory(folder_, ignored))
      throw Error(
          fmt::format("cannot save {}: the folder {} does not exist", target, folder_.string()),
          ENOENT);
  }
  for (const ListedFile& file : list_files(plans_)) check_entry(file.name);
  for (const WritePlan& plan : plans_)
    check_model_destination(plan.target, plan.model->origin().path);
}

void Destination::check_entry(const std::string& name) {
  const fs::path entry = plans_[0].target.parent_path() / name;
  if (!entry_exists(entry)) return;
  require_replaceable(entry);
  // A model that was copied or renamed still reads the data file of its old name. Opening the
  // neighbours is spared where the entry is no data file.
  const bool is_model = has_onnx_extension(entry) && holds_model(entry);
  const std::string reader =
      is_model ? bystanders_.added_reader_of(name) : bystanders_.reader_of(name);
  if (!reader.empty()) {
    fail("cannot save {}: that would overwrite {}, which {} still needs. Choose another name",
         plans_[0].target.string(), name, reader);
  }
}

bool Destination::is_own(const std::string& name) const {
  return (plans_.size() > 1 && is_shared_data_name(name)) ||
         std::ranges::any_of(
             plans_, [&](const WritePlan& plan) { return is_own_data_name(plan.target, name); });
}

Destination::OldData Destination::old_data() {
  std::set<std::string> names = replaced_data_;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    if (is_interim_name(name) && is_own(name)) names.insert(name);
  }
  for (const ListedFile& file : list_files(plans_)) names.erase(file.name);

  OldData old;
  std::vector<std::string> left;
  for (const std::string& name : names) {
    if (!entry_exists(folder_ / name)) continue;
    (is_own(name) && bystanders_.reader_of(name).empty() ? old.needless : left).push_back(name);
  }
  if (!other_models_.empty()) old.notes.push_back(replacement_note(other_models_, old.needless));
  if (!left.empty()) old.notes.push_back(left_in_place_note(left));
  return old;
}

std::vector<std::string> Destination::unread(const std::vector<std::string>& names) const {
  DataReaders readers(folder_, {}, progress_);
  for (const WritePlan& plan : plans_) readers.add(plan.model->origin());
  std::vector<std::string> found;
  std::ranges::copy_if(names, std::back_inserter(found), [&](const std::string& name) {
    return is_own(name) && !replaced_data_.contains(name) && entry_exists(folder_ / name) &&
           readers.reader_of(name).empty();
  });
  return found;
}

}  // namespace tare
