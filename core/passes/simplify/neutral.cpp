// Before: a = Mul(x, 1); b = Add(a, 0); y = Relu(b)
// After:  y = Relu(x)

#include <algorithm>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

struct NeutralElement {
  std::string_view op;
  double value;
};

constexpr std::array<NeutralElement, 8> neutral_elements{{
    {"Add", 0},
    {"Sub", 0},
    {"Mul", 1},
    {"Div", 1},
    {"Pow", 1},
    {"And", 1},
    {"Or", 0},
    {"Xor", 0},
}};

/// Whether the node's other inputs leave the shape of this one as it is.
bool keeps_shape_of(const Rewriter& rewriter, const NodeView& view, size_t index) {
  const Fact& data = view.input(index);
  if (data.dims && data.dims == rewriter.facts()[view.node.output(0)].dims) return true;
  for (size_t other = 0; other < view.node.inputs.size(); ++other) {
    if (other != index && view.input(other).rank() != 0) return false;
  }
  return true;
}

std::optional<size_t> unchanged_input(const Rewriter& rewriter, const NodeView& view) {
  const auto uniform = [&](size_t index) { return rewriter.uniform_value(view.node.input(index)); };
  if (view.node.is("Where") && view.node.inputs.size() == 3) {
    const std::optional<double> condition = uniform(0);
    return condition ? std::optional<size_t>(*condition != 0 ? 1 : 2) : std::nullopt;
  }
  const auto neutral = std::ranges::find(neutral_elements, view.node.op_type, &NeutralElement::op);
  if (neutral == neutral_elements.end() || view.node.inputs.size() != 2) return std::nullopt;
  if (uniform(1) == neutral->value) return 0;
  if (has_trait(view.node, Trait::commutative) && uniform(0) == neutral->value) return 1;
  return std::nullopt;
}

void run_neutral(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const std::optional<size_t> index = unchanged_input(rewriter, view);
    if (!index || !view.node.input(*index)) return;
    if (!keeps_shape_of(rewriter, view, *index))
      return context.editor.skip(id, "it may broadcast its input to a larger shape");
    rewriter.bypass(id, view.node.input(*index), "its constant leaves the other input as it is");
  });
}

}  // namespace

extern const Pass neutral_pass{
    .name = "neutral",
    .summary = "Remove arithmetic that changes nothing, such as adding 0 or multiplying by 1",
    // Adding 0.0 to -0.0 gives 0.0.
    .fidelity = Fidelity::rounding,
    .run = run_neutral,
    .finding = {"neutral-arithmetic", "Neutral arithmetic",
                "These nodes add zero or multiply by one, because the source has a scale or a bias "
                "that this model does not use."},
};

}  // namespace tare
