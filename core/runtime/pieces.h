// Runs a model that is larger than the memory allowed. Its main graph is cut along the running
// order, each piece runs over all samples, and the values that cross a cut wait on disk.
//
//   x -> [ layers 0..23 ] -> h23 -> [ layers 24..47 ] -> h47 -> ... -> y
//
// A node is never cut, so a branch or a loop with all its weights is in one piece.
#pragma once

#include "core/runtime/backend.h"

namespace tare {

using OpenWhole =
    std::function<std::unique_ptr<Session>(const Snapshot&, const SessionOptions&, Progress&)>;

/// `model` has its taps already. Null if it fits the budget, or cannot be cut.
std::unique_ptr<Session> open_in_pieces(const Snapshot& model, const SessionOptions& options,
                                        OpenWhole open_whole, Progress& progress);

}  // namespace tare
