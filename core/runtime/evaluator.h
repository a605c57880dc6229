// Computes constant nodes by handing them to a backend as a small model.
#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "core/ir/model.h"
#include "core/runtime/backend.h"

namespace tare {

struct Evaluation {
  std::unordered_map<ValueId, TensorPtr> values;
  /// The nodes that the runtime refused, each with its reason.
  std::map<NodeId, std::string> refusals;
};

/// `nodes` are in running order, have no subgraphs, and read only constants and each other. They
/// go in batches of bounded size, and one that the runtime refuses does not stop the others.
/// Throws BackendMissing, with the cause, if the runtime cannot be asked at all: when the worker is
/// absent or broken, or there is no temporary folder.
Evaluation evaluate(const Model& model, std::span<const NodeId> nodes, Backend& backend,
                    Progress& progress);

}  // namespace tare
