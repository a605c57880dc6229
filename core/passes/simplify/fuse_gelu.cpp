// Before: y = 0.5 * x * (1 + Erf(x / sqrt(2))), or the approximation with Tanh,
//         as five to eight nodes
// After:  y = Gelu(x)

#include "core/ir/queries.h"
#include "core/passes/simplify/gelu_pattern.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

void run_fuse_gelu(const PassContext& context) {
  const GeluPattern& gelu = gelu_pattern();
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
