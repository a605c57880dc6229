// Before: y = If(true) { a = Relu(x) } { b = Neg(x) }
// After:  y = Relu(x)

#include <algorithm>

#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/transforms/inlining.h"
#include "core/transforms/rewriter.h"

namespace tare {
namespace {

/// Whether a node or a weight of the graph, at any depth, must stay as it is.
bool holds_kept(const PassContext& context, GraphId graph) {
  const Model& model = context.model;
  const auto is_pinned = [&](ValueId value) { return value && model.value(value).pinned; };
  for (const ValueId weight : model.initializers(graph)) {
    if (context.keep.keeps(model, weight) || is_pinned(weight)) return true;
  }
  for (const NodeId node : model.nodes(graph)) {
    if (context.keep.keeps(model, node) || std::ranges::any_of(model.node(node).outputs, is_pinned))
      return true;
    for (const GraphId inner : model.node(node).subgraphs()) {
      if (holds_kept(context, inner)) return true;
    }
  }
  return false;
}

/// Why the branch's nodes and weights cannot be moved or dropped, or null.
const char* branch_obstacle(const PassContext& context, GraphId branch, GraphId target) {
  const Model& model = context.model;
  if (holds_kept(context, branch)) return "something in its branches is kept";
  for (const ValueId weight : model.initializers(branch)) {
    if (model.value(weight).sparse_initializer && !can_hold_initializers(model, target))
      return "a sparse initializer cannot move into a function";
  }
  return nullptr;
}

void inline_branch(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Model& model = rewriter.model;
  const auto condition = view.node.is("If") ? view.input(0).numbers() : std::nullopt;
  if (!condition || condition->size() != 1 || !may_touch(rewriter.context, id) ||
      !rewriter.may_reveal(id))
    return;
  const bool holds = condition->front() != 0;
  const Attribute* taken = view.node.attribute(holds ? "then_branch" : "else_branch");
  if (taken == nullptr || taken->graphs.size() != 1 ||
      model.graph(taken->graphs[0]).outputs->size() != view.node.outputs.size())
    return;

  const GraphId graph = view.node.graph;
  const std::vector<ValueId> read = values_read(model, id);
  for (const GraphId branch : view.node.subgraphs()) {
    if (const char* obstacle = branch_obstacle(rewriter.context, branch, graph))
      return rewriter.editor.skip(id, obstacle);
  }
  if (std::ranges::any_of(read, [&](ValueId value) {
        return crosses_search(model, model.value(value).graph, graph);
      })) {
    return rewriter.editor.skip(id, unequal_capture_reason);
  }
  inline_graph(rewriter.editor, id, taken->graphs[0], "",
               holds ? "its condition always holds" : "its condition never holds");
  rewriter.sweep(read);
}

void run_constant_if(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node(
      [&](NodeId id, const NodeView& view) { inline_branch(rewriter, id, view); });
}

}  // namespace

extern const Pass constant_if_pass{
    .name = "constant-if",
    .summary = "Replace an If whose condition is known by the branch that it takes",
    .run = run_constant_if,
    .finding = {"untaken-branches", "Branches that are never taken",
                "The condition of these If nodes is the same on every run; scripted exports keep "
                "both sides of each test."},
};

}  // namespace tare
