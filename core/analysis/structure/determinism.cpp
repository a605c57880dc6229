#include "core/analysis/structure/determinism.h"

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/onnx/schemas.h"

namespace tare {
namespace {

bool dropout_may_train(const Model& model, const Node& node) {
  if (opset_version(model, node.graph).value_or(0) < 7) {
    const Attribute* is_test = node.attribute("is_test");
    return is_test == nullptr || is_test->integers != std::vector<int64_t>{1};
  }
  if (!node.input(2)) return false;
  const TensorPtr training = constant_tensor(model, node.input(2));
  return !training || training->bytes() != 1 || training->data->read_all()[0] != 0;
}

}  // namespace

std::string_view why_unrepeatable(const Model& model, NodeId id) {
  const Node& node = model.node(id);
  if (find_schema(model, id) == nullptr) return "the operator has no schema, so it may be random";
  if (node.is("Dropout")) {
    if (dropout_may_train(model, node)) return "Dropout may be in training mode";
  } else if (has_trait(node, Trait::random)) {
    return "the operator is random";
  }
  for (const Attribute& attribute : node.attributes) {
    if (attribute.is_reference() && attribute.kind == AttributeKind::graph)
      return "its graph is not known";
    for (const GraphId graph : attribute.graphs) {
      for (const NodeId inner : model.nodes(graph)) {
        if (const std::string_view why = why_unrepeatable(model, inner); !why.empty()) return why;
      }
    }
  }
  return "";
}

}  // namespace tare
