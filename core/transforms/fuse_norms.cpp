// Before: d = x - Mean(x); y = d / Sqrt(Mean(d^2) + eps) * scale + bias, as nine nodes
// After:  y = LayerNormalization(x, scale, bias);
//         or RMSNormalization, where the mean is not taken off

#include <algorithm>

#include "core/ir/queries.h"
#include "core/tensor/numbers.h"
#include "core/transforms/matcher.h"

namespace tare {
namespace {

struct NormPattern {
  match::Pattern x = match::any();
  match::Pattern scale = match::any();
  match::Pattern epsilon = match::any_scalar();
  match::Pattern whole;

  explicit NormPattern(bool centred) {
    using namespace match;
    // Some exporters subtract the mean twice, so each use is a pattern of its own.
    const auto data = [&] { return centred ? op("Sub", {x, op("ReduceMean", {x})}) : x; };
    const Pattern square = either({op("Pow", {data(), scalar(2)}), op("Mul", {data(), data()})});
    const Pattern root = op("Sqrt", {op("Add", {op("ReduceMean", {square}), epsilon})});
    const Pattern inverse = either({op("Reciprocal", {root}), op("Div", {scalar(1), root})});
    whole =
        either({op("Mul", {op("Div", {data(), root}), scale}), product(data(), inverse, scale)});
  }
};

/// How many trailing axes every mean in the match is taken over, or 0 if they do not agree on that.
size_t normalized_axes(const Rewriter& rewriter, const match::Match& found, const Fact& x) {
  // Where the rank is not known, only axes that count from the end can be understood.
  constexpr size_t some_large_rank = 1000;
  const size_t rank = x.rank().value_or(some_large_rank);
  size_t count = 0;
  for (const NodeId node : found.nodes) {
    const NodeView view = rewriter.view(node);
    if (!view.node.is("ReduceMean")) continue;
    const auto axes = view.axes(rank, 18);
    if (!axes || axes->empty() || view.integer("keepdims", 1) == 0 ||
        axes->front() + axes->size() != rank)
      return 0;
    if (count != 0 && count != axes->size()) return 0;
    count = axes->size();
  }
  return count;
}

/// Runtimes want a scale and a bias of exactly the normalized shape.
bool spans_axes(const Fact& parameter, const Fact& x, size_t count) {
  return parameter.rank() == count && x.dims &&
         std::equal(parameter.dims->rbegin(), parameter.dims->rend(), x.dims->rbegin());
}

void fuse_norm(Rewriter& rewriter, NodeId root, const NormPattern& pattern, const char* op,
               int64_t since) {
  const auto found = match::find(rewriter, pattern.whole, root);
  if (!found) return;
  const ValueId x = (*found)[pattern.x];
  const Fact& data = rewriter.facts[x];
  const size_t axes = normalized_axes(rewriter, *found, data);
  if (axes == 0 || !spans_axes(rewriter.facts[(*found)[pattern.scale]], data, axes)) {
    return rewriter.editor.skip(
        root, "its scale is not known to have the shape of the last axes that it normalizes");
  }
  if (rewriter.view(root).opset < since) {
    return rewriter.editor.skip(
        root, fmt::format("{} needs opset {}; the opset pass can raise it", op, since));
  }
  if (data.element != ElementType::float32 && data.element != ElementType::float16) {
    return rewriter.editor.skip(root,
                                fmt::format("{} computes in float32, which is not its type", op));
  }
  const auto epsilon = static_cast<float>(
      read_numbers(*constant_tensor(rewriter.model, (*found)[pattern.epsilon]))[0]);
  Rewriter::Replacement fused{
      op, {x, (*found)[pattern.scale]}, {real_attribute("epsilon", epsilon)}};
  if (axes > 1) fused.attributes.push_back(integer_attribute("axis", -static_cast<int64_t>(axes)));
  rewriter.replace(found->nodes, std::move(fused), fmt::format("these nodes are one {}", op));
}

void fuse_norm_bias(Rewriter& rewriter, NodeId add, const NodeView& view, size_t side) {
  const NodeId id =
      rewriter.producer(view.node.input(side), view.node.graph, {"LayerNormalization"});
  if (!id || !is_weight(rewriter.model, view.node.input(1 - side))) return;
  const NodeView norm = rewriter.view(id);
  if (norm.node.input(2) || norm.node.outputs.size() != 1 || !norm.input(1).dims ||
      norm.input(1).dims != view.input(1 - side).dims)
    return;
  rewriter.replace(std::array{add, id},
                   {"LayerNormalization",
                    {norm.node.input(0), norm.node.input(1), view.node.input(1 - side)},
                    norm.node.attributes},
                   "the bias is part of LayerNormalization", id);
}

void run_fuse_norms(const PassContext& context) {
  static const NormPattern layer_norm(true);
  static const NormPattern rms_norm(false);
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    if (view.node.is("Mul")) {
      const bool centred = match::find(rewriter, layer_norm.whole, id).has_value();
      fuse_norm(rewriter, id, centred ? layer_norm : rms_norm,
                centred ? "LayerNormalization" : "RMSNormalization", centred ? 17 : 23);
    }
    for (size_t side = 0; side < 2 && view.node.is("Add") && context.model.contains(id); ++side)
      fuse_norm_bias(rewriter, id, view, side);
  });
}

}  // namespace

extern const Pass fuse_norms_pass{
    .name = "fuse-norms",
    .summary =
        "Fuse the nodes that spell out LayerNormalization (opset 17) and RMSNormalization (23)",
    .fidelity = Fidelity::rounding,
    .run = run_fuse_norms,
    .finding = {"unfused-norms", "Normalization spelled out",
                "The exporter wrote each normalization as its formula, and the model's opset has "
                "an operator for it."},
};

}  // namespace tare
