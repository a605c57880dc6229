// Parses the equation of an Einsum, such as "ik,kj->ij".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/shapes/node_view.h"

namespace tare {

/// A letter for each axis of an Einsum's inputs and of its output.
struct EinsumLabels {
  std::vector<std::string> inputs;
  std::string output;
};

/// Nothing if the equation has an ellipsis, or does not fit the inputs' ranks.
std::optional<EinsumLabels> einsum_labels(const NodeView& view);

}  // namespace tare
