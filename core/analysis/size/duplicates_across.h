// Finds the weights that several models store more than once, within one or between them.
#pragma once

#include <span>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct CopyInModel {
  /// An index into the models.
  size_t model = 0;
  ValueId value;
};

/// Weights of one type and shape whose bytes were compared and found equal.
struct DuplicatesAcross {
  Digest digest;
  /// One of the copies, for its type, shape and size.
  TensorPtr tensor;
  /// Model by model.
  std::vector<CopyInModel> copies;
  /// Copies that lie at one place of a shared data file count as one.
  size_t times_stored = 0;

  uint64_t wasted_bytes() const { return tensor->bytes() * (times_stored - 1); }
  bool spans_models() const { return copies.front().model != copies.back().model; }
};

/// What find_duplicates_across() finds, followed by the weights that are stored once but have
/// several copies. Those are not read, and have no digest.
std::vector<DuplicatesAcross> find_copies_across(std::span<const Snapshot> models,
                                                 Progress& progress);
/// The groups that are stored more than once, largest waste first.
std::vector<DuplicatesAcross> find_duplicates_across(std::span<const Snapshot> models,
                                                     Progress& progress);

/// The size of the models on disk, in which a data file that they share counts once.
uint64_t bytes_on_disk(std::span<const Snapshot> models);

}  // namespace tare
