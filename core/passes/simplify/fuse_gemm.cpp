// Before: p = MatMul(x, w); y = Add(p, b), where x and w are matrices
// After:  y = Gemm(x, w, b)

#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// Gemm stretches its addend to the product's shape, and never the other way round.
bool stretches_to(const Fact& addend, const Fact& product) {
  if (addend.rank().value_or(3) > 2 || product.rank() != 2) return false;
  for (size_t back = 1; back <= addend.dims->size(); ++back) {
    const Expr size = (*addend.dims)[addend.dims->size() - back];
    if (size != 1 && size != (*product.dims)[2 - back]) return false;
  }
  return true;
}

bool fuse_side(Rewriter& rewriter, NodeId add, const NodeView& view, size_t side) {
  const NodeId matmul = rewriter.producer(view.node.input(side), view.node.graph, {"MatMul"});
  if (!matmul || view.node.input(0) == view.node.input(1)) return false;
  const NodeView product = rewriter.view(matmul);
  const ElementType type = view.input(side).element;
  if (product.input(0).rank() != 2 || product.input(1).rank() != 2 ||
      !stretches_to(view.input(1 - side), view.input(side)))
    return false;
  if (!rewriter.context.target.runs("Gemm", type)) {
    rewriter.editor.skip(add, "the target has no Gemm for its type");
    return false;
  }
  const std::vector operands{product.node.input(0), product.node.input(1),
                             view.node.input(1 - side)};
  Rewrite rewrite(rewriter, add, "MatMul and Add are one Gemm");
  rewrite.name_after(matmul);
  rewrite.remove(matmul);
  rewrite.replace(view.node.output(0), rewrite.add("Gemm", operands));
  return rewrite.commit();
}

void run_fuse_gemm(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    if (view.node.is("Add") && view.opset >= 7 && !fuse_side(rewriter, id, view, 0))
      fuse_side(rewriter, id, view, 1);
  });
}

}  // namespace

extern const Pass fuse_gemm_pass{
    .name = "fuse-gemm",
    .summary = "Fuse MatMul and Add on matrices into Gemm",
    .fidelity = Fidelity::rounding,
    .run = run_fuse_gemm,
    .finding = {"unfused-products", "Unfused matrix products",
                "The exporter wrote a linear layer as two nodes, where one Gemm does."},
};

}  // namespace tare
