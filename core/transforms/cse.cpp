// Before: a = Shape(x); b = Shape(x); y = Add(a, b)
// After:  a = Shape(x); y = Add(a, a)

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "core/analysis/determinism.h"
#include "core/ir/attribute_key.h"
#include "core/ir/queries.h"
#include "core/transforms/declarations.h"
#include "core/transforms/rewriting.h"

namespace tare {
namespace {

/// Bytes that two nodes share only if they compute the same; empty for a node that is not compared.
std::string computation_key(const Node& node) {
  std::string key;
  append_bits(key, &node.graph, 1);
  append_bits(key, node.op_type);
  append_bits(key, node.is_standard() ? std::string_view() : node.domain);
  append_bits(key, *node.overload);
  append_bits(key, node.notes->other_fields);
  append_bits(key, node.inputs);
  // Which outputs are asked for can change what they hold, as with Split.
  std::string present;
  for (const ValueId output : node.outputs) present += output ? '1' : '0';
  append_bits(key, present);

  std::vector<const Attribute*> attributes;
  attributes.reserve(node.attributes.size());
  for (const Attribute& attribute : node.attributes) attributes.push_back(&attribute);
  std::ranges::sort(attributes, {}, &Attribute::name);
  for (const Attribute* attribute : attributes) {
    if (!append_attribute(key, *attribute)) return "";
  }
  return key;
}

void merge_twin(const PassContext& context, NodeId twin, NodeId original) {
  const Model& model = context.model;
  if (!may_restructure(context, twin) || !may_restructure(context, original)) return;
  if (const std::string_view why = why_unrepeatable(model, twin); !why.empty()) {
    return context.editor.skip(twin, std::string(why));
  }
  const std::vector<ValueId> from = model.node(twin).outputs;
  const std::vector<ValueId> to = model.node(original).outputs;
  int64_t cost = 0;
  std::vector<ValueId> doubtful;
  for (size_t index = 0; index < from.size(); ++index) {
    if (!from[index]) continue;
    if (model.value(from[index]).is_output())
      return context.editor.skip(twin, "it produces an output");
    cost += renaming_cost(model, from[index], to[index]);
    if (is_declaration_harmless(context, from[index], to[index], {})) continue;
    if (!may_forget_shape(model, to[index]))
      return context.editor.skip(twin, doubtful_shape_reason);
    doubtful.push_back(to[index]);
  }
  if (cost > least_node_bytes(model, twin)) return context.editor.skip(twin, longer_name_reason);

  for (const ValueId value : doubtful) context.editor.forget_shape(value);
  for (size_t index = 0; index < from.size(); ++index) {
    if (from[index]) context.editor.replace_uses(from[index], to[index]);
  }
  context.editor.remove_node(twin, "computes the same as " + node_label(model, original));
}

void run_cse(const PassContext& context) {
  const Model& model = context.model;
  std::unordered_map<std::string, NodeId> first_with_key;
  for (const NodeId id : editable_nodes(model)) {
    context.progress.check();
    const Node& node = model.node(id);
    // Constants are weights, which are dedup's to merge. A twin reads the same first input.
    if (node.is("Constant") || (node.input(0) && model.value(node.input(0)).uses.size() < 2))
      continue;
    std::string key = computation_key(node);
    if (key.empty()) continue;
    const auto [first, is_new] = first_with_key.emplace(std::move(key), id);
    if (is_new) continue;
    if (context.kept(first->second)) {
      first->second = id;
    } else {
      merge_twin(context, id, first->second);
    }
  }
}

}  // namespace

extern const Pass cse_pass{
    .name = "cse",
    .summary = "Compute once what several nodes compute from the same inputs",
    .run = run_cse,
    .finding = {"repeated-nodes", "Repeated computations",
                "Several nodes compute the same from the same inputs, because tracing records an "
                "operation each time the code runs it."},
};

}  // namespace tare
