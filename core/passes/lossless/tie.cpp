// Before: h = Gather(table, ids); logits = MatMul(h, head), where head holds table transposed
// After:  h = Gather(table, ids); head = Transpose(table); logits = MatMul(h, head)

#include <algorithm>

#include "core/analysis/size/transposes.h"
#include "core/analysis/structure/quantized_graphs.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/schemas.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// Why `derived` cannot be computed from `source`, or null.
const char* tie_obstacle(const Model& model, ValueId source, ValueId derived) {
  const GraphId graph = model.value(derived).graph;
  const GraphId home = common_graph(model, model.value(source).graph, graph);
  if (!home) return "a function cannot see values outside itself";
  if (has_custom_reader(model, derived)) return custom_reader_reason;
  if (feeds_quantization(model, derived) || is_quantization_parameter(model, source))
    return quantized_reason;
  if (!operator_accepts(model, graph, "Transpose", 0, stored_tensor(model, derived)->type)) {
    return "Transpose does not take its type at this opset";
  }
  if (home != model.value(source).graph && model.value(source).is_output()) {
    return "its transpose is an output of another graph";
  }
  return nullptr;
}

void tie_weight(Rewriter& rewriter, std::vector<ValueId>& sources, ValueId derived) {
  const PassContext& context = rewriter.context;
  const Model& model = context.model;
  const GraphId graph = model.value(derived).graph;
  // A source that is visible already need not move.
  auto source = std::ranges::find_if(sources, [&](ValueId each) {
    return encloses(model, model.value(each).graph, graph) && !tie_obstacle(model, each, derived);
  });
  if (source == sources.end()) {
    source = std::ranges::find_if(
        sources, [&](ValueId each) { return !tie_obstacle(model, each, derived); });
  }
  if (source == sources.end())
    return context.editor.skip(derived, tie_obstacle(model, sources[0], derived));

  Rewrite rewrite(rewriter, derived, "the transpose of " + model.value(*source).name);
  ValueId visible = *source;
  const GraphId home = common_graph(model, model.value(visible).graph, graph);
  if (home != model.value(visible).graph) {
    visible = context.editor.hoist(
        visible, home, "goes to " + graph_label(model, home) + ", where its transpose is made");
  }
  rewrite.replace(derived,
                  rewrite.add("Transpose", {visible}, {integers_attribute("perm", {1, 0})}));
  if (rewrite.commit()) *source = visible;
}

void run_tie(const PassContext& context) {
  Rewriter rewriter(context);
  const auto is_fixed = [&](ValueId weight) { return !context.may_touch(weight); };
  for (TransposeGroup& group : find_transposes(context.model, context.progress)) {
    std::erase_if(group.left, is_fixed);
    std::erase_if(group.right, is_fixed);
    if (group.left.empty() || group.right.empty()) continue;
    for (const ValueId derived : group.right) {
      context.progress.check();
      tie_weight(rewriter, group.left, derived);
    }
  }
}

}  // namespace

extern const Pass tie_pass{
    .name = "tie",
    .summary = "Derive a weight that is another's transpose from it",
    .run = run_tie,
    .file_size_only = true,
    .finding = {"transposed-weights", "Transposed copies",
                "A weight is stored a second time, transposed, because exporters fold the "
                "Transpose of a tied output head into a new constant."},
};

}  // namespace tare
