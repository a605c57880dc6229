// The states of a model that are on disk, and whether a save would put a lossier one in their
// place.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/pipeline/history.h"

namespace tare {

struct Combination;

/// A state of a model that is on disk: the file that was opened, or an earlier save.
struct SavedModel {
  /// The files that the model was read from.
  explicit SavedModel(const Snapshot& opened);
  /// The files that `plan` wrote.
  SavedModel(History saved, const WritePlan& plan);

  /// The model file, then its data files.
  std::vector<std::filesystem::path> files;
  History history;
};

/// Adds a finished save to the states on disk, in place of the one that it replaced.
void record_save(std::vector<SavedModel>& on_disk, SavedModel saved);

/// The model file or data file of one of `on_disk` that `plan` would replace with a result that is
/// lossier, under any spelling of its path or through a link.
std::optional<std::filesystem::path> source_at_risk(const History& result, const WritePlan& plan,
                                                    std::span<const SavedModel> on_disk);
/// The same for merged decoders, or models that share their weights.
std::optional<std::filesystem::path> source_at_risk(const Combination& combination);

}  // namespace tare
