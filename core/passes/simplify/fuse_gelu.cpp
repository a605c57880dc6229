// Before: y = 0.5 * x * (1 + Erf(x / sqrt(2))), or the approximation with Tanh,
//         as five to eight nodes
// After:  y = Gelu(x)

#include <cmath>
#include <numbers>

#include "core/ir/queries.h"
#include "core/rewrite/matcher.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

struct GeluPattern {
  match::Pattern x = match::any();
  match::Pattern half = match::scalar(0.5);
  match::Pattern approximation;
  match::Pattern whole;

  GeluPattern() {
    using namespace match;
    constexpr double root_two = std::numbers::sqrt2;
    const Pattern cube = either({op("Pow", {x, scalar(3)}), product(x, x, x)});
    const Pattern inner = op("Add", {x, op("Mul", {scalar(0.044715), cube})});
    approximation = op("Tanh", {op("Mul", {scalar(std::sqrt(2 / std::numbers::pi)), inner})});
    const Pattern exact = op(
        "Erf", {either({op("Div", {x, scalar(root_two)}), op("Mul", {x, scalar(1 / root_two)})})});
    whole = product(x, half, op("Add", {scalar(1), either({exact, approximation})}));
  }
};

void run_fuse_gelu(const PassContext& context) {
  static const GeluPattern gelu;
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const auto found = view.node.is("Mul") ? match::find(rewriter, gelu.whole, id) : std::nullopt;
    if (!found) return;
    const ValueId x = (*found)[gelu.x];
    const ElementType type = constant_tensor(context.model, (*found)[gelu.half])->type;
    if (view.opset < 20)
      return context.editor.skip(id, "Gelu needs opset 20; the opset pass can raise it");
    if (!context.target.runs("Gelu", type))
      return context.editor.skip(id, "runtimes have no Gelu for its type");
    Node fused{.op_type = "Gelu", .inputs = {x}, .outputs = {view.node.output(0)}};
    if ((*found)[gelu.approximation]) fused.attributes = {string_attribute("approximate", "tanh")};
    Rewrite rewrite(rewriter, id, "these nodes are one Gelu");
    rewrite.remove(found->nodes);
    rewrite.add(std::move(fused));
    rewrite.commit();
  });
}

}  // namespace

extern const Pass fuse_gelu_pass{
    .name = "fuse-gelu",
    .summary = "Fuse the nodes that spell out Gelu, from opset 20",
    .fidelity = Fidelity::rounding,
    .run = run_fuse_gelu,
    .finding = {"unfused-gelu", "Gelu spelled out",
                "The exporter wrote this activation as its formula, and the model's opset has an "
                "operator for it."},
};

}  // namespace tare
