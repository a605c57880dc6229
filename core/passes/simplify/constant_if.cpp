// Before: y = If(true) { a = Relu(x) } { b = Neg(x) }
// After:  y = Relu(x)

#include <algorithm>

#include "core/ir/queries.h"
#include "core/rewrite/inlining.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

void inline_branch(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Model& model = rewriter.model;
  const auto condition = view.node.is("If") ? view.input(0).numbers() : std::nullopt;
  if (!condition || condition->size() != 1 || !rewriter.context.may_touch(id) ||
      !rewriter.may_reveal(id))
    return;
  const bool holds = condition->front() != 0;
  const Attribute* taken = view.node.attribute(holds ? "then_branch" : "else_branch");
  if (taken == nullptr || taken->graphs.size() != 1 ||
      model.graph(taken->graphs[0]).outputs->size() != view.node.outputs.size())
    return;

  const GraphId branch = taken->graphs[0];
  const auto is_sparse = [&](ValueId weight) { return !model.value(weight).initializer; };
  if (!can_hold_initializers(model, view.node.graph) &&
      std::ranges::any_of(model.initializers(branch), is_sparse))
    return rewriter.editor.skip(id, "a sparse initializer cannot move into a function");
  inline_graph(rewriter, id, branch, "",
               holds ? "its condition always holds" : "its condition never holds");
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
    .keeps_structure = true,
};

}  // namespace tare
