// Before: t = Concat(Shape(x)[0], Shape(x)[1], [12, 64]); y = Reshape(x, t)
// After:  y = Reshape(x, [0, 0, 12, 64])

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"
#include "core/rewrite/shape_targets.h"

namespace tare {
namespace {

void rewrite_target(Rewriter& rewriter, NodeId id, const NodeView& view) {
  if (!view.node.is("Reshape") || !view.node.input(1) ||
      is_weight(rewriter.model, view.node.input(1)))
    return;
  const Fact& result = rewriter.facts()[view.node.output(0)];
  if (!view.input(1).items || result.rank() != view.input(1).items->size()) return;

  // The result's dimensions say what each 0 means, but a -1 of the model's own may stay. With
  // `allowzero` it has a value beside an empty axis, which it would lose.
  Exprs wanted = *result.dims;
  auto target = constant_target(view.input(0).dims, wanted);
  for (size_t axis = 0; !target && axis < wanted.size(); ++axis) {
    if ((*view.input(1).items)[axis] != -1) continue;
    wanted[axis] = -1;
    target = constant_target(view.input(0).dims, wanted);
    if (target && view.integer("allowzero", 0) != 0 && std::ranges::count(*target, 0) > 0)
      target.reset();
  }
  if (!target)
    return rewriter.editor.skip(id, "its target holds sizes that 0 and -1 cannot safely stand for");
  if (!rewriter.may_reveal(id)) return;
  Rewrite rewrite(rewriter, id, "its target shape is now a constant");
  rewrite.set_input(id, 1, rewrite.integers(*target));
  rewriter.editor.remove_attribute(id, "allowzero");
  // What computed the old target often goes only with the last of several readers.
  rewrite.commit(Growth::any);
}

void run_reshape_targets(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node(
      [&](NodeId id, const NodeView& view) { rewrite_target(rewriter, id, view); });
}

}  // namespace

extern const Pass reshape_targets_pass{
    .name = "reshape-targets",
    .summary = "Give Reshape a constant target, with 0 and -1, in place of a computed one",
    .run = run_reshape_targets,
    .finding = {"computed-targets", "Computed Reshape targets",
                "The exporter builds these target shapes from the input's own sizes, which a "
                "constant can refer to."},
};

}  // namespace tare
