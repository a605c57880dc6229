// Before: y = local.Scale(x), where Scale(a) is Mul(a, 2)
// After:  y = Mul(x, 2), and no function

#include <algorithm>

#include "core/analysis/structure/liveness.h"
#include "core/base/saturating.h"
#include "core/ir/limits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/newer_opsets.h"
#include "core/onnx/schemas.h"
#include "core/rewrite/inlining.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// Whether each node of a graph is the same operator under the model's imports as under its own.
bool means_the_same_in_model(const Model& model, GraphId graph) {
  return std::ranges::all_of(model.nodes(graph), [&](NodeId id) {
    const Node& node = model.node(id);
    const auto outer = opset_version(model, main_graph, node.domain);
    const bool same =
        !outer || outer == opset_version(model, graph, node.domain) ||
        (find_schema(model, id) && schema_fit(model, node) == SchemaFit::exact &&
         find_schema(model, id) == find_schema(model, main_graph, node.domain, node.op_type));
    return same && std::ranges::all_of(node.subgraphs(), [&](GraphId inner) {
             return means_the_same_in_model(model, inner);
           });
  });
}

bool calls_itself(const Model& model, const FunctionIndex& functions, GraphId body) {
  std::unordered_set<GraphId> seen;
  for (std::vector pending{body}; !pending.empty();) {
    const GraphId graph = pending.back();
    pending.pop_back();
    for (const NodeId node : model.nodes(graph)) {
      std::ranges::copy(model.node(node).subgraphs(), std::back_inserter(pending));
      const GraphId callee = functions.callee(model.node(node));
      if (callee == body) return true;
      if (callee && seen.insert(callee).second) pending.push_back(callee);
    }
  }
  return false;
}

/// How many nodes a function stands for. Calls within calls multiply, so a small file can stand for
/// a graph of any size.
class ExpandedSizes {
 public:
  ExpandedSizes(const Model& model, const FunctionIndex& functions)
      : model_(model), functions_(functions) {}

  uint64_t of(GraphId graph, int depth = 0) {
    constexpr int deepest = 100;
    const auto [known, is_new] = sizes_.try_emplace(graph, 0);
    if (!is_new || depth > deepest) return known->second;
    uint64_t size = 0;
    for (const NodeId node : model_.nodes(graph)) {
      const GraphId callee = functions_.callee(model_.node(node));
      grow(size, callee ? std::max<uint64_t>(1, of(callee, depth + 1)) : 1);
      for (const GraphId inner : model_.node(node).subgraphs()) grow(size, of(inner, depth + 1));
    }
    return known->second = size;
  }

 private:
  const Model& model_;
  const FunctionIndex& functions_;
  std::map<GraphId, uint64_t> sizes_;
};

uint32_t nesting_within(const Model& model, GraphId graph) {
  uint32_t deepest = 0;
  for (const NodeId node : model.nodes(graph)) {
    for (const GraphId inner : model.node(node).subgraphs())
      deepest = std::max(deepest, 1 + nesting_within(model, inner));
  }
  return deepest;
}

void import_domains(Editor& editor, const Function& function) {
  Header header = editor.model().header();
  const size_t before = header.opsets.size();
  for (const Opset& opset : function.opsets) {
    if (!opset_version(editor.model(), main_graph, opset.key())) header.opsets.push_back(opset);
  }
  if (header.opsets.size() > before) editor.set_header(std::move(header));
}

bool omits_needed_input(const Model& model, const Node& call, const Graph& body) {
  const auto is_required = [&](const Use& use) {
    const OperatorSchema* schema = find_schema(model, use.node);
    return schema && use.input < schema->inputs.size() && !schema->inputs[use.input].optional;
  };
  for (size_t index = 0; index < body.inputs->size(); ++index) {
    const Value& input = model.value((*body.inputs)[index].value);
    if (!call.input(index) && (input.is_output() || std::ranges::any_of(input.uses, is_required)))
      return true;
  }
  return false;
}

const char* inlining_obstacle(const Model& model, const FunctionIndex& functions, NodeId call,
                              GraphId body, ExpandedSizes& sizes) {
  const Node& node = model.node(call);
  const Graph& graph = model.graph(body);
  if (saturating_add(model.node_count(), sizes.of(body)) > limits::nodes)
    return "the graph would have too many nodes";
  // Protobuf reads messages 100 deep: three for each graph, and six for the main one and a shape.
  constexpr uint32_t deepest_graph = 31;
  if (model.graph(node.graph).depth + nesting_within(model, body) > deepest_graph)
    return "graphs would be nested deeper than a runtime reads";
  if (node.inputs.size() > graph.inputs->size() || node.outputs.size() > graph.outputs->size() ||
      omits_needed_input(model, node, graph))
    return "it does not fit its function";
  if (find_schema(model, call)) return "a runtime may prefer its own operator of that name";
  if (!means_the_same_in_model(model, body))
    return "the function needs another opset than the model";
  return calls_itself(model, functions, body) ? "the function calls itself" : nullptr;
}

void run_inline(const PassContext& context) {
  const Model& model = context.model;
  const FunctionIndex functions(model);
  ExpandedSizes sizes(model, functions);
  // Copies get names of their own.
  std::unordered_set<GraphId> with_shadowing;
  for (const NodeId node : editable_nodes(model)) {
    if (context.fragile.has(node)) with_shadowing.insert(root_graph(model, model.node(node).graph));
  }
  Rewriter rewriter(context);
  std::unordered_set<GraphId> inlined;
  // Calls that the copies bring along are met on the next run.
  for (const NodeId id : editable_nodes(model)) {
    context.progress.check();
    const GraphId body = model.contains(id) ? functions.callee(model.node(id)) : GraphId{};
    if (!body || root_graph(model, model.node(id).graph) != main_graph || !context.may_touch(id))
      continue;
    const char* obstacle = with_shadowing.contains(body)
                               ? shadowing_reason
                               : inlining_obstacle(model, functions, id, body, sizes);
    if (obstacle != nullptr) {
      context.editor.skip(id, obstacle);
      continue;
    }
    import_domains(context.editor, *function_of(model, body));
    if (inline_graph(rewriter, id, body, node_label(model, id) + "/",
                     "replaced by the body of its function"))
      inlined.insert(body);
  }
  if (inlined.empty()) return;
  const Liveness liveness(model, context.requested);
  std::unordered_set<GraphId> called;
  for (const NodeId node : editable_nodes(model)) called.insert(functions.callee(model.node(node)));
  std::erase_if(inlined,
                [&](GraphId body) { return called.contains(body) || liveness.needs(body); });
  context.editor.remove_functions(inlined, "all its calls were inlined");
}

}  // namespace

extern const Pass inline_pass{
    .name = "inline",
    .summary = "Replace each call of one of the model's functions by its body",
    .run = run_inline,
    .may_grow = true,
    .keeps_structure = true,
};

}  // namespace tare
