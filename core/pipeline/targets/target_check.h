// Holds a whole model against a target's table. Nothing is run, and no large weight is read.
#pragma once

#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/rewrite/target.h"
#include "core/rewrite/target_fit.h"

namespace tare {

/// The options of `tare optimize` that remove a finding, or some of its nodes.
struct Cure {
  std::string options;
  size_t nodes_left = 0;
  bool is_lossy = false;
};

struct TargetFinding : Misfit {
  /// As operator_key() gives it; "" if the finding is not about one operator.
  std::string op;
  /// In running order, graph by graph. Empty if it is about the whole file.
  std::vector<NodeId> nodes;
  std::optional<Cure> cure;
};

struct FileBytes {
  uint64_t model = 0;
  /// With the data files.
  uint64_t total = 0;
};

/// The worst first. The cures that follow from the table alone are filled in; for the others, see
/// target_cures.h.
std::vector<TargetFinding> check_target(const Model& model, const Target& target, FileBytes bytes,
                                        Progress& progress);

}  // namespace tare
