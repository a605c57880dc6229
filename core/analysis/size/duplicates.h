// Finds the weights that are stored more than once.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/size/candidates.h"
#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

/// Weights of one type and shape whose bytes were compared and found equal.
struct DuplicateGroup {
  Digest digest;
  /// One of the copies, for its type, shape and size.
  TensorPtr tensor;
  /// At least two, in the order of weights().
  std::vector<ValueId> copies;

  uint64_t wasted_bytes() const { return tensor->bytes() * (copies.size() - 1); }
};

/// All groups, largest waste first, whether or not their copies can be merged. Reads in full only
/// the tensors that agree in type, shape and a small sample.
std::vector<DuplicateGroup> find_duplicates(const Model& model, Progress& progress);
/// The same among any tensors, whose ids only label them.
std::vector<DuplicateGroup> group_equal(Candidates all, Progress& progress);

}  // namespace tare
