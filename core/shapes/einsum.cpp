#include "core/shapes/einsum.h"

#include <algorithm>
#include <map>

namespace tare {
namespace {

/// The letters that occur once, in order.
std::string implicit_output(const std::vector<std::string>& inputs) {
  std::map<char, size_t> counts;
  for (const std::string& input : inputs) {
    for (const char letter : input) ++counts[letter];
  }
  std::string output;
  for (const auto& [letter, count] : counts) {
    if (count == 1) output += letter;
  }
  return output;
}

}  // namespace

std::optional<EinsumLabels> einsum_labels(const NodeView& view) {
  std::string equation(view.text("equation", ""));
  std::erase(equation, ' ');
  if (equation.find('.') != std::string::npos) return std::nullopt;
  const size_t arrow = std::min(equation.find("->"), equation.size());

  EinsumLabels labels;
  for (size_t start = 0; start <= arrow;) {
    const size_t end = std::min(equation.find(',', start), arrow);
    if (view.input(labels.inputs.size()).rank() != end - start) return std::nullopt;
    labels.inputs.push_back(equation.substr(start, end - start));
    start = end + 1;
  }
  if (labels.inputs.size() != view.node.inputs.size()) return std::nullopt;
  labels.output =
      arrow < equation.size() ? equation.substr(arrow + 2) : implicit_output(labels.inputs);
  return labels;
}

}  // namespace tare
