#include "core/analysis/size/duplicates_across.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/analysis/size/candidates.h"
#include "core/analysis/size/duplicates.h"
#include "core/base/os/descriptor_cache.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

/// Numbers the files on disk, however often and by whatever name each was opened.
class FileNumbers {
 public:
  size_t of(const SourceFile& file) {
    const auto [known, is_new] = by_source_.try_emplace(&file, by_source_.size());
    const auto stamp =
        is_new && file.is_at(file.path()) ? FileStamp::at(file.path()) : std::nullopt;
    if (stamp) known->second = by_stamp_.try_emplace(*stamp, known->second).first->second;
    return known->second;
  }

 private:
  std::map<const SourceFile*, size_t> by_source_;
  std::map<FileStamp, size_t> by_stamp_;
};

/// One entry for each place where a weight is stored, with the values that read that place.
std::vector<DuplicatesAcross> stored_places(std::span<const Snapshot> models) {
  std::vector<DuplicatesAcross> places;
  FileNumbers files;
  std::map<std::tuple<size_t, uint64_t, ElementType, Dims>, size_t> in_files;
  for (size_t index = 0; index < models.size(); ++index) {
    for (const ValueId value : weights(*models[index])) {
      const TensorPtr tensor = stored_tensor(*models[index], value);
      if (!tensor || tensor->opaque || !tensor->data->readable()) continue;
      size_t place = places.size();
      if (const FileSpan* span = tensor->data->file_span()) {
        const std::tuple key(files.of(*span->file), span->offset, tensor->type, tensor->dims);
        place = in_files.try_emplace(key, place).first->second;
      }
      if (place == places.size()) places.push_back({.tensor = tensor, .times_stored = 1});
      places[place].copies.push_back({index, value});
    }
  }
  return places;
}

}  // namespace

std::vector<DuplicatesAcross> find_copies_across(std::span<const Snapshot> models,
                                                 Progress& progress) {
  progress.begin("Sampling weights");
  std::vector<DuplicatesAcross> places = stored_places(models);
  Candidates candidates;
  candidates.reserve(places.size());
  for (uint32_t index = 0; index < places.size(); ++index)
    candidates.push_back({ValueId{index}, places[index].tensor});

  std::vector<DuplicatesAcross> groups;
  for (const DuplicateGroup& equal : group_equal(std::move(candidates), progress)) {
    DuplicatesAcross group{equal.digest, equal.tensor, {}, equal.copies.size()};
    for (const ValueId place : equal.copies)
      std::ranges::copy(std::exchange(places[place.index].copies, {}),
                        std::back_inserter(group.copies));
    std::ranges::stable_sort(group.copies, {}, &CopyInModel::model);
    groups.push_back(std::move(group));
  }
  std::ranges::copy_if(places, std::back_inserter(groups),
                       [](const DuplicatesAcross& place) { return place.copies.size() > 1; });
  return groups;
}

std::vector<DuplicatesAcross> find_duplicates_across(std::span<const Snapshot> models,
                                                     Progress& progress) {
  std::vector<DuplicatesAcross> groups = find_copies_across(models, progress);
  std::erase_if(groups, [](const DuplicatesAcross& group) { return group.times_stored == 1; });
  return groups;
}

uint64_t bytes_on_disk(std::span<const Snapshot> models) {
  FileNumbers files;
  std::set<size_t> counted;
  uint64_t bytes = 0;
  const auto add = [&](const SourceFilePtr& file) {
    if (file && counted.insert(files.of(*file)).second) bytes += file->size();
  };
  for (const Snapshot& model : models) {
    add(model->origin().file);
    for (const DataFile& data : model->origin().data_files) add(data.file);
  }
  return bytes;
}

}  // namespace tare
