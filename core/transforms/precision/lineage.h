// Users name weights and nodes of the model that they opened, and the passes that run first merge,
// fold and fuse those. This finds what became of them.
#pragma once

#include <span>

#include "core/ir/keep_list.h"

namespace tare {

/// The nodes and weights of the last model that are, or came from, those of the first that `named`
/// keeps or whose operator is listed. Each model is an edit of the one before.
KeepList descendants(std::span<const Snapshot> history, const KeepList& named,
                     const std::vector<std::string>& operators);

}  // namespace tare
