// Finds matrices that are stored a second time, transposed, as a tied output head often is.
#pragma once

#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

/// Every weight on one side is the transpose of every weight on the other. The left side is the
/// one that is better kept.
struct TransposeGroup {
  std::vector<ValueId> left;
  std::vector<ValueId> right;
};

/// Considers constant matrices that are larger than small_tensor_bytes.
std::vector<TransposeGroup> find_transposes(const Model& model, Progress& progress);

}  // namespace tare
