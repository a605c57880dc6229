// Folded layers can feed each other. A wire that closes such a cycle is laid out as three forward
// wires and two small boxes, in which it turns around:
//
//   source -> lower turn <- upper turn -> target
#pragma once

#include <cstdint>
#include <vector>

#include "ui/layout/graph_layout.h"

namespace tare::ui::layout {

/// What open_cycles() did to one net.
struct Detour {
  uint32_t net = 0;
  /// The first of two added nets: between the turns, then on to the targets.
  uint32_t added_net = 0;
  /// The targets' original indices.
  std::vector<uint32_t> forward;
  std::vector<uint32_t> backward;
};

/// Leaves the problem without cycles.
std::vector<Detour> open_cycles(Problem& problem);
/// Joins each detour into its net's route, and drops the added boxes and nets.
void close_cycles(const std::vector<Detour>& detours, Drawing& drawing);

}  // namespace tare::ui::layout
