// Before: a = Transpose(x, [0, 2, 1]); b = Elu(a); c = Transpose(b, [0, 2, 1]);
//         t = Transpose(m, [1, 0]); y = Gemm(t, w)
// After:  c = Elu(x); y = Gemm<transA = 1>(m, w)

#include <algorithm>

#include "core/ir/queries.h"
#include "core/passes/simplify/transpose_regions.h"
#include "core/rewrite/shape_targets.h"

namespace tare {
namespace {

/// Whether a product may be the scores of attention, which is recognized by its MatMul.
bool leads_to_softmax(const Model& model, ValueId value) {
  constexpr int most_steps = 6;
  for (int step = 0; step < most_steps && value && !model.value(value).uses.empty(); ++step) {
    const Node& reader = model.node(model.value(value).uses[0].node);
    if (!has_trait(reader, Trait::elementwise)) return reader.is("Softmax");
    value = reader.output(0);
  }
  return false;
}

/// Whether a reader of a transposed matrix can be a Gemm that transposes it itself.
bool can_transpose_itself(const Rewriter& rewriter, const NodeView& transpose, const Use& use) {
  const ValueId result = rewriter.model.node(use.node).output(0);
  if (use.input > 1 || rewriter.why_structure_stays(use.node) ||
      rewriter.producer(result, transpose.node.graph, {"Gemm", "MatMul"}) != use.node)
    return false;
  const NodeView product = rewriter.view(use.node);
  if (product.node.is("Gemm")) return true;
  // Before opset 11 Gemm needs an addend. A runtime transposes a weight once, when it loads.
  return product.opset >= 11 && product.input(1 - use.input).rank() == 2U &&
         !leads_to_softmax(rewriter.model, result) &&
         product.node.input(0) != product.node.input(1) &&
         !is_weight(rewriter.model, transpose.node.input(0)) &&
         rewriter.context.target.runs("Gemm", rewriter.facts()[result].element);
}

bool join_gemms(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Value& matrix = rewriter.model.value(view.node.output(0));
  const std::vector<Use> uses = matrix.uses;
  const auto fits = [&](const Use& use) { return can_transpose_itself(rewriter, view, use); };
  if (uses.empty() || matrix.is_output() || !std::ranges::all_of(uses, fits)) return false;
  const ValueId source = view.node.input(0);
  Rewrite rewrite(rewriter, id, "Gemm transposes its operand itself");
  rewrite.remove(id);
  for (const Use& use : uses) {
    const Node& reader = rewriter.model.node(use.node);
    if (reader.is("Gemm")) {
      read_transposed(rewriter, rewrite, use, source);
      continue;
    }
    Node gemm{.op_type = "Gemm",
              .inputs = reader.inputs,
              .outputs = reader.outputs,
              .attributes = {integer_attribute(use.input == 0 ? "transA" : "transB", 1)}};
    gemm.inputs[use.input] = source;
    rewrite.insert_before(use.node);
    rewrite.name_after(use.node);
    rewrite.add(std::move(gemm));
  }
  return rewrite.commit();
}

bool moves_only_unit_axes(const NodeView& view, AxisOrder order) {
  const std::optional<Exprs>& dims = view.input(0).dims;
  if (!dims || dims->size() != order.size()) return false;
  std::erase_if(order, [&](int64_t axis) { return (*dims)[axis] == 1; });
  return std::ranges::is_sorted(order);
}

/// The target with which one Reshape gives `source` the shape of what `last` gives.
std::optional<std::vector<int64_t>> target_between(const Rewriter& rewriter, ValueId source,
                                                   const NodeView& last) {
  const std::optional<Exprs>& to = rewriter.facts()[last.node.output(0)].dims;
  if (auto target = to ? constant_target(rewriter.facts()[source].dims, *to) : std::nullopt)
    return target;
  auto own = last.node.is("Reshape") ? last.input(1).numbers() : std::nullopt;
  return own && std::ranges::count(*own, 0) == 0 ? own : std::nullopt;
}

/// `nodes` are in running order, and keep the order of the elements.
bool replace_by_reshape(Rewriter& rewriter, const std::vector<NodeId>& nodes) {
  const ValueId source = rewriter.model.node(nodes.front()).input(0);
  const NodeView last = rewriter.view(nodes.back());
  const auto target = source ? target_between(rewriter, source, last) : std::nullopt;
  if (!target || !rewriter.may_reveal(nodes.back())) return false;
  Rewrite rewrite(rewriter, nodes.back(), "a Transpose of axes of size 1 is a Reshape");
  rewrite.remove(nodes);
  rewrite.replace(last.node.output(0), rewrite.add("Reshape", {source, rewrite.integers(*target)}));
  return rewrite.commit();
}

/// Takes in the reshapes on either side if it can. They pay for the new constant.
void turn_into_reshape(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Model& model = rewriter.model;
  const GraphId graph = view.node.graph;
  const ValueId input = view.node.input(0);
  const ValueId output = view.node.output(0);
  const NodeId before =
      rewriter.has_one_reader(input) ? rewriter.producer(input, graph, Trait::reshape) : NodeId{};
  NodeId after;
  if (rewriter.has_one_reader(output) && model.value(output).uses[0].input == 0) {
    const NodeId reader = model.value(output).uses[0].node;
    after = rewriter.producer(model.node(reader).output(0), graph, Trait::reshape);
  }
  std::vector<std::vector<NodeId>> choices;
  if (before && after) choices.push_back({before, id, after});
  if (after) choices.push_back({id, after});
  if (before) choices.push_back({before, id});
  choices.push_back({id});
  for (const std::vector<NodeId>& nodes : choices) {
    if (replace_by_reshape(rewriter, nodes)) return;
  }
}

void run_transposes(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.grant(context.spare_bytes);
  TransposePusher pusher(rewriter);
  std::vector<NodeId> reshaping;
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const auto order =
        view.node.is("Transpose") ? movable_transpose(rewriter, id, view.node.graph) : std::nullopt;
    if (!order || std::ranges::is_sorted(*order)) return;
    if ((order->size() == 2 && join_gemms(rewriter, id, view)) || pusher.push(id, *order)) return;
    if (view.opset >= 5 && moves_only_unit_axes(view, *order)) reshaping.push_back(id);
  });
  // Once it is a Reshape, a Transpose can cancel no other. So these wait for a run without changes.
  if (context.editor.has_edits()) return;
  for (const NodeId id : reshaping) turn_into_reshape(rewriter, id, rewriter.view(id));
}

}  // namespace

extern const Pass transposes_pass{
    .name = "transposes",
    .summary = "Push Transposes through elementwise nodes until they cancel or join a Gemm",
    .fidelity = Fidelity::rounding,
    .run = run_transposes,
    .finding = {"needless-transposes", "Needless Transposes",
                "These Transposes undo each other or move no data; converters put them around each "
                "operator that wants its channels elsewhere."},
};

}  // namespace tare
