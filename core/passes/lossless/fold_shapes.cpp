// Before: s = Shape(x); n = Gather(s, 1); t = Mul(n, 2), where x is float[batch, 8]
// After:  t = 16. A shape that is only partly known is computed once, and then reused.

#include <map>

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

void fold_known(Rewriter& rewriter, NodeId id, const TensorPtr& tensor) {
  if (!rewriter.may_reveal(id)) return;
  Rewrite rewrite(rewriter, id, "its result is always the same, and is now a constant");
  rewrite.replace(rewriter.model.node(id).output(0), tensor);
  rewrite.commit();
}

void run_fold_shapes(const PassContext& context) {
  Rewriter rewriter(context);
  std::map<std::tuple<GraphId, ElementType, Exprs, Exprs>, ValueId> first_with_items;
  std::unordered_set<NodeId> seen;
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const ValueId output = view.node.output(0);
    const Fact& fact = rewriter.facts()[output];
    if (!fact.items || view.node.outputs.size() != 1 || view.node.is("Constant") ||
        !view.node.subgraphs().empty())
      return;
    if (const TensorPtr tensor = fact.as_tensor()) return fold_known(rewriter, id, tensor);

    // On a second visit, the first with these items may come later in the graph.
    if (!seen.insert(id).second) return;
    const auto [first, is_new] = first_with_items.try_emplace(
        {view.node.graph, fact.element, *fact.dims, *fact.items}, output);
    if (!is_new && !context.model.contains(first->second)) first->second = output;
    if (first->second == output || context.model.value(output).is_output()) return;
    rewriter.bypass(id, first->second, "always equals " + context.model.value(first->second).name);
  });
}

}  // namespace

extern const Pass fold_shapes_pass{
    .name = "fold-shapes",
    .summary = "Work out the shapes and integers that the graph computes from shapes",
    .run = run_fold_shapes,
    .finding = {"shape-arithmetic", "Shape arithmetic",
                "These nodes work out sizes that are fixed or already known, because tracing "
                "records every call that asks a tensor for its shape."},
};

}  // namespace tare
