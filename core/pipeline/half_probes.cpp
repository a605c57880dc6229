#include "core/pipeline/half_probes.h"

#include <cmath>
#include <set>

#include "core/ir/editor.h"
#include "core/ir/queries.h"
#include "core/shapes/facts.h"

namespace tare {

HalfProbes half_probes(const Snapshot& model, Progress& progress) {
  static const std::set<std::string_view> enlarging{
      "Add", "Cast", "Conv", "ConvTranspose", "Div", "Einsum", "Gemm", "MatMul", "Mul", "Sub"};
  // Where came with opset 9.
  if (opset_version(*model, main_graph) < 9) return {};
  const Facts facts = infer_facts(*model, {Trust::proof}, progress);
  Editor editor(model);
  const auto number = [&](float value) {
    return editor.add_constant(main_graph, "probe",
                               make_tensor(ElementType::float32, {}, std::vector{value}));
  };
  const auto add = [&](const char* op, std::vector<ValueId> inputs,
                       std::vector<Attribute> attributes = {}) {
    const ValueId output =
        editor.add_value(main_graph, "probe" + std::to_string(editor.model().value_limit()));
    editor.add_node({.op_type = op,
                     .inputs = std::move(inputs),
                     .outputs = {output},
                     .attributes = std::move(attributes),
                     .graph = main_graph},
                    {});
    return output;
  };
  const ValueId zero = number(0);
  const ValueId infinity = number(INFINITY);
  HalfProbes probes;
  std::vector<ValueInfo> outputs;
  for (const NodeId id : model->nodes(main_graph)) {
    const Node& node = model->node(id);
    if (!node.is_standard() || !enlarging.contains(node.op_type) ||
        facts[node.output(0)].element != ElementType::float16) {
      continue;
    }
    const ValueId size = add("Abs", {add("Cast", {node.output(0)}, {integer_attribute("to", 1)})});
    const ValueId finite = add("Where", {add("Less", {size, infinity}), size, zero});
    outputs.push_back({add("ReduceMax", {finite}, {integer_attribute("keepdims", 0)}),
                       tensor_type(ElementType::float32, {})});
    probes.nodes.push_back(node_label(*model, id));
  }
  editor.set_outputs(main_graph, std::move(outputs));
  probes.model = std::move(editor).finish().model;
  return probes;
}

}  // namespace tare
