#include "core/passes/convert/opset_raising.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/passes/convert/opset_upgrades.h"
#include "core/rewrite/rewrite.h"
#include "core/rewrite/target_table.h"

namespace tare {
namespace {

using Upgrades = std::vector<std::pair<NodeId, UpgradedNode>>;

/// Nothing if some node cannot be converted.
std::optional<Upgrades> plan_upgrades(const PassContext& context, int64_t target) {
  const Model& model = context.model;
  Upgrades upgrades;
  bool possible = true;
  for (const GraphId graph : model.graphs()) {
    const int64_t version = opset_version(model, graph).value_or(target);
    for (const NodeId id : model.nodes(graph)) {
      if (version >= target || !model.node(id).is_standard()) continue;
      UpgradedNode upgraded = upgrade_node(model, id, version, target, context.facts());
      if (version < oldest_upgradable_opset)
        upgraded.obstacle =
            fmt::format("opsets before {} cannot be converted", oldest_upgradable_opset);
      if (upgraded.changed && (!model.graph(graph).editable || context.keeps(id)))
        upgraded.obstacle = "it would have to change, and is kept";
      if (!upgraded.obstacle.empty()) {
        context.editor.skip(id, "the opset stays as it is, because " + upgraded.obstacle);
        possible = false;
      } else if (upgraded.changed) {
        upgrades.emplace_back(id, std::move(upgraded));
      }
    }
  }
  return possible ? std::optional(std::move(upgrades)) : std::nullopt;
}

bool raise_import(std::vector<Opset>& opsets, int64_t target) {
  bool raised = false;
  for (Opset& opset : opsets) {
    if (!opset.key().empty() || opset.version.value_or(0) >= target) continue;
    opset.version = target;
    raised = true;
  }
  return raised;
}

void raise_versions(Editor& editor, int64_t target) {
  const Model& model = editor.model();
  std::vector<Function> functions = model.functions();
  Header header = model.header();
  bool raised = raise_import(header.opsets, target);
  for (Function& function : functions) {
    raised |= raise_import(function.opsets, target);
    // From IR 8 on, even the default domain must be stated.
    if (!function.domain) function.domain.emplace();
  }
  if (!raised) return;
  header.ir_version = std::max(model.ir_version(), ir_version_for(target));
  if (model.ir_version() < 4) {
    // From IR 4 on, an initializer that stayed an input could be overridden.
    std::vector<ValueInfo> inputs = *model.graph(main_graph).inputs;
    std::erase_if(
        inputs, [&](const ValueInfo& input) { return model.value(input.value).is_initializer(); });
    editor.set_inputs(main_graph, std::move(inputs));
  }
  editor.record({.subject = Change::Subject::opset,
                 .graph = main_graph,
                 .name = "ai.onnx",
                 .reason = fmt::format("raised to opset {}, with IR version {}", target,
                                       *header.ir_version)});
  editor.set_header(std::move(header));
  editor.set_functions(std::move(functions));
}

/// The lengths of a Split's equal parts.
ValueId equal_parts(Rewrite& nodes, const Node& split, int64_t axis) {
  const ValueId count = nodes.integers({std::ssize(split.outputs)});
  const ValueId shape = nodes.add("Shape", {split.input(0)});
  const ValueId length = nodes.add("Gather", {shape, nodes.integers({axis})});
  return nodes.add("Expand", {nodes.add("Div", {length, count}), count});
}

/// Makes a DequantizeLinear the last node of (x - zero) * scale, after adding the others.
void spell_out_dequantizing(Rewrite& nodes, Node& node) {
  const ValueId values = nodes.cast(node.input(0), ElementType::int8, ElementType::float32);
  const ValueId zero = nodes.cast(node.input(2), ElementType::int8, ElementType::float32);
  node.op_type = "Mul";
  node.inputs = {nodes.add("Sub", {values, zero}), node.input(1)};
  node.attributes.clear();
}

/// The node that gives a flattened value this shape, after adding those that it needs.
Node unflatten(Rewrite& nodes, ValueId flat, ValueId shape, bool may_be_empty, int64_t target) {
  Node reshape{.op_type = "Reshape", .inputs = {flat, shape}};
  if (target >= 14) reshape.attributes = {integer_attribute("allowzero", 1)};
  if (target >= 14 || !may_be_empty) return reshape;

  // Here a 0 would copy a size of the input. So each is 1 at first, and an extra axis in front is
  // empty if the value is. Summing removes that axis, and Expand turns the ones back into zeros.
  const ValueId filled = nodes.add("Max", {shape, nodes.integers({1})});
  const ValueId longer =
      nodes.add("Concat", {nodes.integers({-1}), filled}, {integer_attribute("axis", 0)});
  const ValueId stacked = nodes.add("Reshape", {flat, longer});
  const ValueId sum =
      nodes.add("ReduceSum", {stacked, nodes.integers({0})}, {integer_attribute("keepdims", 0)});
  return {.op_type = "Expand", .inputs = {sum, shape}};
}

void apply_upgrade(Rewriter& rewriter, NodeId id, UpgradedNode upgraded, int64_t target) {
  Node& node = upgraded.node;
  Rewrite nodes(rewriter, id, "");
  nodes.allow_any_operator();
  rewriter.editor.record(Change::Action::changed, id, fmt::format("converted to opset {}", target));
  for (auto& [index, tensor] : upgraded.constants) {
    node.inputs.resize(std::max(node.inputs.size(), index + 1));
    node.inputs[index] = nodes.constant(std::move(tensor));
  }
  const ValueId input = node.input(0);
  const ValueId output = node.output(0);
  if (upgraded.split_at) node.inputs = {input, equal_parts(nodes, node, *upgraded.split_at)};
  if (upgraded.spelled_out) spell_out_dequantizing(nodes, node);
  if (upgraded.flatten_at) {
    node.inputs = {
        nodes.add("Flatten", {input}, {integer_attribute("axis", *upgraded.flatten_at)})};
    node.outputs.clear();
  }
  const ValueId result = nodes.add(std::move(node))[0];
  if (upgraded.flatten_at) {
    Node last =
        unflatten(nodes, result, nodes.add("Shape", {input}), upgraded.may_be_empty, target);
    last.outputs = {output};
    nodes.add(std::move(last));
  }
  // The imports are raised already, so a node that stayed behind would change its meaning.
  if (!nodes.commit(Growth::any))
    fail("{} cannot be converted to opset {}", node_label(rewriter.model, id), target);
}

}  // namespace

bool raise_opset(const PassContext& context, int64_t target) {
  // A quantizing pass would like a newer opset, but only the user may ask for one that cannot run.
  if (context.target.steers_passes && !context.pass.keeps_structure) {
    const auto& taken = context.target.table().opsets;
    if (taken.contains("") && target > taken.at("").last) return false;
  }
  std::optional<Upgrades> upgrades = plan_upgrades(context, target);
  if (!upgrades) return false;
  raise_versions(context.editor, target);
  Rewriter rewriter(context);
  for (auto& [id, upgraded] : *upgrades) apply_upgrade(rewriter, id, std::move(upgraded), target);
  return true;
}

}  // namespace tare
