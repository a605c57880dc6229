#include "core/transforms/rewriting.h"

#include <algorithm>
#include <numeric>

#include "core/analysis/quantized_graphs.h"
#include "core/base/varint.h"
#include "core/ir/limits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/transforms/declarations.h"

namespace tare {
namespace {

int64_t string_field_bytes(const std::string& text) {
  return static_cast<int64_t>(1 + varint_size(text.size()) + text.size());
}

const char* forwarding_obstacle(const PassContext& context, NodeId node, ValueId input) {
  const Model& model = context.model;
  const ValueId output = model.node(node).output(0);
  const Value& source = model.value(input);
  const Value& result = model.value(output);
  const auto is_needed_too = [&](ValueId other) {
    return other && other != output && model.value(other).is_used();
  };
  if (std::ranges::any_of(model.node(node).outputs, is_needed_too))
    return "another of its outputs is needed";
  if (context.shadowing.values.contains(input)) return shadowing_reason;
  if (!result.is_output()) {
    if (source.graph != result.graph && result.uses.empty() &&
        crosses_search(model, source.graph, result.graph)) {
      return unequal_capture_reason;
    }
    return renaming_cost(model, output, input) > least_node_bytes(model, node) ? longer_name_reason
                                                                               : nullptr;
  }
  // An output keeps its name, so the input's producer has to take that name on.
  if (!source.producer || source.graph != result.graph || source.is_output() || source.pinned ||
      is_weight(model, input)) {
    return "an output needs a node of its own graph to produce it";
  }
  if (context.keep.keeps(model, input))
    return context.keep_reason(input, "its input is kept on request");
  return renaming_cost(model, input, output) > least_node_bytes(model, node) ? longer_name_reason
                                                                             : nullptr;
}

}  // namespace

std::vector<NodeId> editable_nodes(const Model& model) {
  std::vector<NodeId> nodes;
  for (const GraphId graph : model.graphs()) {
    if (model.graph(graph).editable)
      std::ranges::copy(model.nodes(graph), std::back_inserter(nodes));
  }
  return nodes;
}

bool may_touch(const PassContext& context, ValueId id) {
  const Value& value = context.model.value(id);
  if (context.kept(id)) return false;
  const char* reason = nullptr;
  if (is_overridable(context.model, id)) {
    reason = "it is also an input, so callers may override it";
  } else if (value.pinned || !context.model.graph(value.graph).editable) {
    reason = "an annotation or a training graph refers to it";
  }
  if (reason) context.editor.skip(id, reason);
  return reason == nullptr;
}

bool may_touch(const PassContext& context, NodeId node) {
  return !context.kept(node) &&
         std::ranges::all_of(context.model.node(node).outputs,
                             [&](ValueId output) { return !output || may_touch(context, output); });
}

bool may_restructure(const PassContext& context, NodeId node) {
  if (!may_touch(context, node)) return false;
  // Runtimes drop an Identity before they choose kernels, but this one keeps two scales apart.
  const Node& record = context.model.node(node);
  const bool matters = record.is("Identity")
                           ? is_quantization_parameter(context.model, record.output(0))
                           : is_part_of_quantization(context.model, node);
  if (matters) context.editor.skip(node, quantized_reason);
  return !matters;
}

bool forward_value(const PassContext& context, NodeId node, ValueId input, std::string reason) {
  const Model& model = context.model;
  if (!may_restructure(context, node)) return false;
  const ValueId output = model.node(node).output(0);
  if (const char* obstacle = forwarding_obstacle(context, node, input)) {
    context.editor.skip(node, obstacle);
    return false;
  }
  const bool keeps_output = model.value(output).is_output();
  const ValueId survivor = keeps_output ? output : input;
  if (!is_declaration_harmless(context, keeps_output ? input : output, survivor, node)) {
    if (!may_forget_shape(model, survivor)) {
      context.editor.skip(node, doubtful_shape_reason);
      return false;
    }
    context.editor.forget_shape(survivor);
  }
  if (keeps_output) {
    context.editor.produce_instead(input, output);
  } else {
    context.editor.replace_uses(output, input);
  }
  context.editor.remove_node(node, std::move(reason));
  return true;
}

int64_t renaming_cost(const Model& model, ValueId from, ValueId to) {
  return (string_field_bytes(model.value(to).name) - string_field_bytes(model.value(from).name)) *
         std::ssize(model.value(from).uses);
}

int64_t attribute_bytes(const Attribute& attribute) {
  const int64_t tag = attribute.packed ? 0 : 1;
  int64_t bytes = 7 + std::ssize(attribute.name) + (4 + tag) * std::ssize(attribute.reals);
  for (const int64_t value : attribute.integers)
    bytes += tag + static_cast<int64_t>(varint_size(value));
  for (const std::string& text : attribute.strings) bytes += string_field_bytes(text);
  return bytes;
}

int64_t least_node_bytes(const Model& model, NodeId id) {
  const Node& node = model.node(id);
  int64_t bytes = 2 + string_field_bytes(node.op_type) + std::ssize(node.name);
  for (const Attribute& attribute : node.attributes) bytes += attribute_bytes(attribute);
  for (const std::vector<ValueId>* values : {&node.inputs, &node.outputs}) {
    for (const ValueId value : *values)
      bytes += value ? string_field_bytes(model.value(value).name) : 2;
  }
  return bytes;
}

std::optional<std::vector<int64_t>> transpose_order(const Node& transpose, size_t rank) {
  if (rank > limits::rank) return std::nullopt;
  std::vector<int64_t> reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Attribute* perm = transpose.attribute("perm");
  if (perm == nullptr) return reversed;
  if (!std::ranges::is_permutation(perm->integers, reversed)) return std::nullopt;
  return perm->integers;
}

std::vector<GraphId> reading_graphs(const Model& model, std::span<const ValueId> values) {
  std::vector<GraphId> graphs;
  for (const ValueId value : values) {
    for (const Use& use : model.value(value).uses) {
      const GraphId graph = model.node(use.node).graph;
      if (graphs.empty() || graphs.back() != graph) graphs.push_back(graph);
    }
  }
  return graphs;
}

}  // namespace tare
