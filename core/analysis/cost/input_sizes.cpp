#include "core/analysis/cost/input_sizes.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/ir/scopes.h"
#include "core/onnx/search_operators.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

int64_t typical_size(const Shape& shape, size_t axis) {
  const std::string& symbol = shape[axis].symbol;
  const auto mentions = [&](const char* word) { return symbol.find(word) != std::string::npos; };
  if (mentions("batch") || mentions("Batch")) return 1;
  if (mentions("channel")) return 3;
  const auto is_channels = [&](size_t each) {
    return shape[each].size.value_or(5) <= 4 ||
           shape[each].symbol.find("channel") != std::string::npos;
  };
  const bool is_sequence = mentions("seq") || mentions("len") || mentions("frames");
  if (shape.size() == 4 && axis > 0 && !is_sequence && (is_channels(1) || is_channels(3)))
    return 224;
  return axis == 0 && shape.size() > 1 && !is_sequence ? 1 : 16;
}

}  // namespace

InputSizes input_sizes(const Model& model, const InputSizes& chosen) {
  std::vector<GraphId> fed{main_graph};
  for (const NodeId search : search_nodes(model))
    std::ranges::copy(model.node(search).subgraphs(), std::back_inserter(fed));
  InputSizes sizes;
  for (const GraphId graph : fed) {
    for (const ValueInfo& input : *model.graph(graph).inputs) {
      const Shape shape = input.type->shape.value_or(Shape{});
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis].size.value_or(-1) >= 0) continue;
        const std::string key = dimension_key(model.value(input.value).name, axis, shape[axis]);
        sizes.emplace(key, chosen.contains(key) ? chosen.at(key) : typical_size(shape, axis));
      }
    }
  }
  return sizes;
}

void require_open_dimensions(const Model& model, const InputSizes& chosen) {
  const InputSizes open = input_sizes(model);
  std::vector<std::string> names;
  for (const auto& entry : open) names.push_back(entry.first);
  for (const auto& [name, size] : chosen) {
    if (open.contains(name)) continue;
    if (open.empty()) fail<UsageError>("\"{}\" cannot be set: every input has a fixed shape", name);
    fail<UsageError>("no input has a dimension \"{}\"; the open ones are {}", name,
                     fmt::join(names, ", "));
  }
}

}  // namespace tare
