#include "core/transforms/precision/converter.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/onnx/schemas.h"
#include "core/transforms/name_lists.h"
#include "core/transforms/precision/lineage.h"
#include "core/transforms/rewriting.h"

namespace tare {
namespace {

/// Runtimes choose their integer kernels by these nodes' stored inputs.
bool is_quantization_node(const Node& node) {
  return node.op_type.ends_with("uantizeLinear") || node.op_type.starts_with("QLinear") ||
         node.op_type.ends_with("Integer");
}

}  // namespace

Converter::Converter(const PassContext& pass_context)
    : context(pass_context),
      model(pass_context.model),
      editor(pass_context.editor),
      functions_(pass_context.model) {
  const KeepList named{listed(keep_option.name)};
  kept_operators_ = listed("keep-ops");
  own_keep_ = descendants(context.history, named, kept_operators_);
  own_keep_.globs = named.globs;
  note_unmatched();
  for (const GraphId graph : model.graphs())
    std::ranges::reverse(old_nodes_[graph] = model.nodes(graph));
}

std::vector<std::string> Converter::listed(std::string_view option) const {
  const auto found = context.options.find(option);
  return split_names(found == context.options.end() ? "" : found->second);
}

void Converter::note_unmatched() const {
  KeepList missing{own_keep_.globs};
  std::vector<std::string> operators = kept_operators_;
  for (const Model* each : {&model, context.history.empty() ? &model : context.history[0].get()}) {
    missing.globs = unmatched_globs(missing, *each);
    if (operators.empty()) continue;
    for (const NodeId node : editable_nodes(*each)) std::erase(operators, each->node(node).op_type);
  }
  for (const std::string& glob : missing.globs)
    editor.note(fmt::format("\"{}\" is to be kept, but matches no weight or node.", glob));
  for (const std::string& op : operators)
    editor.note(fmt::format("The operator \"{}\" is to be kept, but the model has none.", op));
}

std::vector<StoredWeight> Converter::large_weights() const {
  std::vector<StoredWeight> found;
  for (const ValueId weight : weights(model)) {
    TensorPtr tensor = stored_tensor(model, weight);
    if (tensor && !tensor->opaque && tensor->bytes() > small_tensor_bytes)
      found.push_back({weight, std::move(tensor)});
  }
  return found;
}

bool Converter::is_kept(NodeId node) const {
  return context.keep.keeps(model, node) || own_keep_.keeps(model, node) ||
         std::ranges::count(kept_operators_, model.node(node).op_type) > 0;
}

bool Converter::kept(ValueId weight) const {
  if (context.kept(weight)) return true;
  if (own_keep_.keeps(model, weight)) {
    editor.skip(weight, "kept on request");
    return true;
  }
  return any_reader(model, weight, [&](Use use) {
    if (!is_kept(use.node)) return false;
    editor.skip(weight, context.keep_reason(use.node, kept_reader_reason));
    return true;
  });
}

bool Converter::may_compute(ValueId weight) const {
  if (kept(weight) || !may_touch(context, weight)) return false;
  for (const Use& use : model.value(weight).uses) {
    const Node& reader = model.node(use.node);
    const bool is_custom = !reader.is_standard() && !functions_.callee(reader);
    if (!is_custom && !is_quantization_node(reader)) continue;
    editor.skip(weight, is_custom ? custom_reader_reason : "it belongs to a quantized operator");
    return false;
  }
  return true;
}

bool Converter::is_worth(const StoredWeight& weight, uint64_t bytes) const {
  const uint64_t overhead = 96 + 4 * model.value(weight.value).name.size();
  if (bytes + overhead < weight.tensor->stored_bytes()) return true;
  editor.skip(weight.value, larger_file_reason);
  return false;
}

bool Converter::can_cast(ValueId weight, ElementType from) const {
  // Before opset 6, Cast names its type in a string.
  const GraphId graph = model.value(weight).graph;
  if (opset_version(model, graph).value_or(0) >= 6 &&
      operator_accepts(model, graph, "Cast", 0, from) &&
      (can_hold_initializers(model, graph) || opset_version(model, graph) >= 9 ||
       from == ElementType::float16 || from == ElementType::float32)) {
    return true;
  }
  editor.skip(weight, fmt::format("this opset cannot cast it from {}", type_name(from)));
  return false;
}

void Converter::record(const StoredWeight& weight, std::string reason, uint64_t bytes,
                       LossPtr loss) const {
  const Value& value = model.value(weight.value);
  editor.record({.subject = Change::Subject::weight,
                 .node = value.producer,
                 .value = weight.value,
                 .graph = value.graph,
                 .name = value.name,
                 .reason = std::move(reason),
                 .bytes = weight.tensor->bytes(),
                 .saved_bytes = static_cast<int64_t>(weight.tensor->stored_bytes() - bytes),
                 .loss = std::move(loss)});
}

ValueId Converter::add_beside(const StoredWeight& weight, std::string_view suffix,
                              TensorPtr tensor) const {
  const Value& value = model.value(weight.value);
  return editor.add_constant(value.graph, fmt::format("{}_{}", value.name, suffix),
                             std::move(tensor));
}

NodeId Converter::compute(ValueId weight, Node node) {
  const NodeId constant = model.value(weight).producer;
  node.graph = model.value(weight).graph;
  node.outputs = {weight};
  // Where the graph began: after the constants that have been added, and before every reader.
  std::vector<NodeId>& old = old_nodes_[node.graph];
  while (!old.empty() && !model.contains(old.back())) old.pop_back();
  const NodeId before = constant ? constant : old.empty() ? NodeId{} : old.back();
  const NodeId id = editor.insert_node(std::move(node), before);
  if (constant) editor.drop_node(constant);
  // A node's output, unlike an initializer, may not shadow an outer name.
  editor.expose(weight);
  return id;
}

NodeId Converter::store_behind_cast(const StoredWeight& weight, TensorPtr narrow) {
  const std::string suffix = type_name(narrow->type);
  return compute(weight.value,
                 cast_node(add_beside(weight, suffix, std::move(narrow)), weight.tensor->type));
}

bool any_reader(const Model& model, ValueId value, const std::function<bool(Use)>& test) {
  static const std::set<std::string_view> views{"Cast",      "Expand",   "Flatten", "Identity",
                                                "Reshape",   "Slice",    "Squeeze", "Tile",
                                                "Transpose", "Unsqueeze"};
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const Value& next = model.value(pending.back());
    pending.pop_back();
    for (const Use& use : next.uses) {
      if (test(use)) return true;
      const Node& node = model.node(use.node);
      if (use.input == 0 && node.output(0) && node.is_standard() && views.contains(node.op_type))
        pending.push_back(node.output(0));
    }
  }
  return false;
}

Node cast_node(ValueId input, ElementType to) {
  return {.op_type = "Cast",
          .inputs = {input},
          .attributes = {integer_attribute("to", static_cast<int64_t>(to))}};
}

}  // namespace tare
