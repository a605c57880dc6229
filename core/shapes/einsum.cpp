#include "core/shapes/einsum.h"

#include <sstream>

namespace tare {

std::optional<EinsumLabels> einsum_labels(const NodeView& view) {
  std::string equation(view.text("equation", ""));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  if (arrow == std::string::npos || equation.find('.') != std::string::npos) return std::nullopt;

  EinsumLabels labels{.output = equation.substr(arrow + 2)};
  std::istringstream inputs(equation.substr(0, arrow));
  for (std::string input; std::getline(inputs, input, ',');) {
    if (view.input(labels.inputs.size()).rank() != input.size()) return std::nullopt;
    labels.inputs.push_back(input);
  }
  return labels.inputs.size() == view.node.inputs.size() ? std::optional(labels) : std::nullopt;
}

}  // namespace tare
