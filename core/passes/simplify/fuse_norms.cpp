// Before: d = x - Mean(x); y = d / Sqrt(Mean(d^2) + eps) * scale + bias, as nine nodes
// After:  y = LayerNormalization(x, scale, bias);
//         or RMSNormalization, where the mean is not taken off
//
// The LayerNormalization of ONNX Runtime 1.24 takes the variance as Mean(x^2) - Mean(x)^2. For a
// row of nearly equal values that can be negative, and the row becomes NaN. So only the spelling
// that the runtime turns into this kernel anyway is fused. RMSNormalization subtracts nothing, and
// is safe in any spelling.

#include <algorithm>

#include "core/ir/queries.h"
#include "core/rewrite/matcher.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// The formula up to the product with the scale.
struct NormPattern {
  match::Pattern x = match::any();
  match::Pattern scale = match::any();
  match::Pattern epsilon = match::any_scalar();
  match::Pattern exponent = match::scalar(2);
  /// The mean square plus epsilon.
  match::Pattern padded;
  match::Pattern quotient;
  match::Pattern whole;

  explicit NormPattern(bool centred) {
    using namespace match;
    // Some exporters subtract the mean twice, so each use is a pattern of its own.
    const auto data = [&] { return centred ? op("Sub", {x, op("ReduceMean", {x})}) : x; };
    const Pattern square = either({op("Pow", {data(), exponent}), op("Mul", {data(), data()})});
    padded = op("Add", {op("ReduceMean", {square}), epsilon});
    const Pattern root = op("Sqrt", {padded});
    const Pattern inverse = either({op("Reciprocal", {root}), op("Div", {scalar(1), root})});
    quotient = op("Div", {data(), root});
    whole = either({op("Mul", {quotient, scale}), product(data(), inverse, scale)});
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

/// The operator with its data, scale and attributes. Records the skip if there is none.
std::optional<Node> norm_operator(Rewriter& rewriter, const NormPattern& pattern,
                                  const match::Match& found, const char* op, int64_t since) {
  const auto refuse = [&](std::string reason) {
    rewriter.editor.skip(found.nodes[0], std::move(reason));
    return std::nullopt;
  };
  const Fact& data = rewriter.facts()[found[pattern.x]];
  const size_t axes = normalized_axes(rewriter, found, data);
  if (axes == 0 || !spans_axes(rewriter.facts()[found[pattern.scale]], data, axes))
    return refuse("its scale is not known to have the shape of the last axes that it normalizes");
  if (rewriter.view(found.nodes[0]).opset < since)
    return refuse(fmt::format("{} needs opset {}; the opset pass can raise it", op, since));
  if (data.element != ElementType::float32 && data.element != ElementType::float16)
    return refuse(fmt::format("{} computes in float32, which is not its type", op));

  const auto epsilon =
      static_cast<float>(read_numbers(*constant_tensor(rewriter.model, found[pattern.epsilon]))[0]);
  Node fused{.op_type = op,
             .inputs = {found[pattern.x], found[pattern.scale]},
             .attributes = {real_attribute("epsilon", epsilon)}};
  if (axes > 1) fused.attributes.push_back(integer_attribute("axis", -static_cast<int64_t>(axes)));
  return fused;
}

/// Whether ONNX Runtime 1.24 fuses these nodes itself, given a bias. It reads epsilon only from a
/// float32 second operand, and otherwise takes 1e-5, which may be all that keeps a row finite.
bool is_runtimes_spelling(const Rewriter& rewriter, const NormPattern& pattern,
                          const match::Match& found) {
  const Model& model = rewriter.model;
  const auto is_float32 = [&](const match::Pattern& part) {
    return rewriter.facts()[found[part]].element == ElementType::float32;
  };
  const Node& sum = model.node(model.value(found[pattern.padded]).producer);
  return found[pattern.quotient] && is_float32(pattern.exponent) && is_float32(pattern.epsilon) &&
         sum.input(1) == found[pattern.epsilon] &&
         rewriter.facts()[found[pattern.scale]].rank() == 1;
}

struct NormBias {
  NodeId add;
  ValueId value;
};

/// The bias of the scale's shape that is added to a value, if nothing else reads that.
std::optional<NormBias> find_norm_bias(const Rewriter& rewriter, ValueId scaled, ValueId scale) {
  const Value& value = rewriter.model.value(scaled);
  if (!rewriter.has_one_reader(scaled)) return std::nullopt;
  const Use& use = value.uses[0];
  const Node& add = rewriter.model.node(use.node);
  if (rewriter.producer(add.output(0), value.graph, {"Add"}) != use.node) return std::nullopt;
  const ValueId bias = add.input(1 - use.input);
  if (rewriter.facts()[bias].dims != rewriter.facts()[scale].dims) return std::nullopt;
  return NormBias{use.node, bias};
}

/// Puts `fused` in the place of `nodes`, of which the first gives the result.
void put_norm(Rewriter& rewriter, std::span<const NodeId> nodes, Node fused, NodeId namesake,
              std::string reason) {
  fused.outputs = {rewriter.model.node(nodes[0]).output(0)};
  Rewrite rewrite(rewriter, nodes[0], std::move(reason));
  rewrite.name_after(namesake);
  rewrite.remove(nodes);
  rewrite.add(std::move(fused));
  rewrite.commit();
}

void fuse_layer_norm(Rewriter& rewriter, const NormPattern& pattern, match::Match found) {
  auto fused = norm_operator(rewriter, pattern, found, "LayerNormalization", 17);
  if (!fused) return;
  const NodeId product = found.nodes[0];
  const auto bias = find_norm_bias(rewriter, found[pattern.whole], found[pattern.scale]);
  if (!bias || !is_runtimes_spelling(rewriter, pattern, found)) {
    return rewriter.editor.skip(
        product, "LayerNormalization is less exact than this spelling for rows of like values");
  }
  fused->inputs.emplace_back(bias->value);
  found.nodes.insert(found.nodes.begin(), bias->add);
  put_norm(rewriter, found.nodes, std::move(*fused), product,
           "these nodes are one LayerNormalization");
}

void fuse_rms_norm(Rewriter& rewriter, const NormPattern& pattern, const match::Match& found) {
  if (auto fused = norm_operator(rewriter, pattern, found, "RMSNormalization", 23))
    put_norm(rewriter, found.nodes, std::move(*fused), found.nodes[0],
             "these nodes are one RMSNormalization");
}

void fuse_norm_bias(Rewriter& rewriter, NodeId add, const NodeView& view, size_t side) {
  const NodeId id =
      rewriter.producer(view.node.input(side), view.node.graph, {"LayerNormalization"});
  if (!id || !is_weight(rewriter.model, view.node.input(1 - side))) return;
  const NodeView norm = rewriter.view(id);
  if (norm.node.input(2) || norm.node.outputs.size() != 1 || !norm.input(1).dims ||
      norm.input(1).dims != view.input(1 - side).dims)
    return;
  put_norm(rewriter, std::array{add, id},
           {.op_type = "LayerNormalization",
            .inputs = {norm.node.input(0), norm.node.input(1), view.node.input(1 - side)},
            .attributes = norm.node.attributes},
           id, "the bias is part of LayerNormalization");
}

void run_fuse_norms(const PassContext& context) {
  static const NormPattern layer_norm(true);
  static const NormPattern rms_norm(false);
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    if (view.node.is("Mul")) {
      if (auto centred = match::find(rewriter, layer_norm.whole, id)) {
        fuse_layer_norm(rewriter, layer_norm, std::move(*centred));
      } else if (const auto plain = match::find(rewriter, rms_norm.whole, id)) {
        fuse_rms_norm(rewriter, rms_norm, *plain);
      }
      return;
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
