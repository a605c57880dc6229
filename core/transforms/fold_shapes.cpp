// Before: s = Shape(x); n = Gather(s, 1); t = Mul(n, 2), where x is float[batch, 8]
// After:  t = 16. A shape that is only partly known is computed once, and then reused.

#include <map>

#include "core/ir/queries.h"
#include "core/transforms/rewriter.h"

namespace tare {
namespace {

void fold_known(Rewriter& rewriter, NodeId id, const TensorPtr& tensor) {
  const Model& model = rewriter.model;
  const ValueId output = model.node(id).output(0);
  const Value& value = model.value(output);
  if (!may_touch(rewriter.context, id) || !rewriter.may_reveal(id) ||
      !can_hold_constant(model, value.graph, tensor->type))
    return;
  if (holds_last_capture(model, id)) return rewriter.editor.skip(id, unequal_capture_reason);
  // Up to IR 3 an initializer is an input, which cannot be an output as well.
  if (value.is_output() && model.ir_version() < 4)
    return rewriter.editor.skip(id, "it produces an output");
  const int64_t growth = most_constant_bytes(model, value.graph, value.name.size(),
                                             tensor->dims.size(), tensor->bytes());
  if (!rewriter.afford(growth - rewriter.bytes_freed(std::array{id})))
    return rewriter.editor.skip(id, larger_file_reason);

  const std::vector<ValueId> inputs = model.node(id).inputs;
  rewriter.editor.store_constant(output, tensor);
  rewriter.editor.remove_node(id, "its result is always the same, and is now a constant");
  rewriter.sweep(inputs);
}

void run_fold_shapes(const PassContext& context) {
  Rewriter rewriter(context);
  std::map<std::tuple<GraphId, ElementType, Exprs, Exprs>, ValueId> first_with_items;
  std::vector<ValueId> released;
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const ValueId output = view.node.output(0);
    const Fact& fact = rewriter.facts[output];
    if (!fact.items || view.node.outputs.size() != 1 || view.node.is("Constant") ||
        !view.node.subgraphs().empty())
      return;
    if (const TensorPtr tensor = fact.as_tensor()) return fold_known(rewriter, id, tensor);

    const auto [first, is_new] = first_with_items.try_emplace(
        {view.node.graph, fact.element, *fact.dims, *fact.items}, output);
    if (!is_new && !context.model.contains(first->second)) first->second = output;
    if (first->second == output || context.model.value(output).is_output()) return;
    if (holds_last_capture(context.model, id))
      return context.editor.skip(id, unequal_capture_reason);
    const std::vector<ValueId> inputs = view.node.inputs;
    if (forward_value(context, id, first->second,
                      "always equals " + context.model.value(first->second).name)) {
      std::ranges::copy(inputs, std::back_inserter(released));
    }
  });
  // Only now, since a value that has lost its readers may yet stand in for a later one.
  rewriter.sweep(std::move(released));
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
