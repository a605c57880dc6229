// Before: a = Shape(x); b = Shape(x); y = Add(a, b)
// After:  a = Shape(x); y = Add(a, a)

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "core/analysis/structure/determinism.h"
#include "core/ir/attribute_key.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// Bytes that two nodes share only if they compute the same; empty for a node that is not compared.
std::string computation_key(const Node& node) {
  std::string key;
  append_bits(key, &node.graph, 1);
  append_bits(key, node.op_type);
  append_bits(key, node.is_standard() ? std::string_view() : node.domain);
  append_bits(key, *node.overload);
  append_bits(key, node.extras->other_fields);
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

void merge_twin(Rewriter& rewriter, NodeId twin, NodeId original) {
  const Model& model = rewriter.model;
  if (const std::string_view why = why_unrepeatable(model, twin); !why.empty())
    return rewriter.editor.skip(twin, std::string(why));

  Rewrite rewrite(rewriter, twin, "computes the same as " + node_label(model, original));
  if (const char* reason = rewriter.why_structure_stays(original)) rewrite.refuse(reason);
  rewrite.remove(twin);
  rewriter.editor.add_successors(twin, Successors{{original}});
  for (size_t index = 0; index < model.node(twin).outputs.size(); ++index) {
    const ValueId output = model.node(twin).output(index);
    if (output && model.value(output).is_output()) {
      rewrite.refuse("it produces an output");
    } else if (output) {
      rewrite.replace(output, model.node(original).output(index));
    }
  }
  rewrite.commit(Growth::none);
}

void run_cse(const PassContext& context) {
  const Model& model = context.model;
  Rewriter rewriter(context);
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
    if (!model.contains(first->second) || context.kept(first->second)) {
      first->second = id;
    } else {
      merge_twin(rewriter, id, first->second);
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
    .tidies = true,
};

}  // namespace tare
