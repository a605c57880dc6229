#include "core/onnx/half_inputs.h"

#include <algorithm>

#include "core/onnx/native_schema.h"

namespace tare {

std::optional<std::vector<size_t>> half_inputs(const Model& model, const Node& node) {
  const onnx::OpSchema* schema = native_schema(model, node.graph, node.domain, node.op_type);
  if (schema == nullptr || schema->inputs().empty() || schema->outputs().empty())
    return std::nullopt;
  const auto& output = schema->outputs()[0];
  if (std::ranges::none_of(output.GetTypes(),
                           [](onnx::DataType type) { return *type == "tensor(float16)"; })) {
    return std::nullopt;
  }
  std::vector<size_t> tied;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const auto& input = schema->inputs()[std::min(i, schema->inputs().size() - 1)];
    if (node.inputs[i] && input.GetTypeStr() == output.GetTypeStr()) tied.push_back(i);
  }
  return tied;
}

}  // namespace tare
