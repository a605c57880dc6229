// Before: a = Identity(x); b = Relu(a); y = Identity(b)
// After:  y = Relu(x)

#include "core/ir/queries.h"
#include "core/rewrite/rewriter.h"

namespace tare {
namespace {

void run_identity(const PassContext& context) {
  Rewriter rewriter(context);
  for (const NodeId id : editable_nodes(context.model)) {
    context.progress.check();
    const Node& node = context.model.node(id);
    if (context.model.contains(id) && node.is("Identity") && node.inputs.size() == 1 &&
        node.outputs.size() == 1 && node.input(0) && node.output(0)) {
      rewriter.bypass(id, node.input(0), "it passes its input on unchanged");
    }
  }
}

}  // namespace

extern const Pass identity_pass{
    .name = "identity",
    .summary = "Remove Identity nodes",
    .run = run_identity,
    .finding =
        {"identity-nodes", "Identity nodes",
         "These nodes only pass a value on; exporters add them to give one value a second name."},
    .tidies = true,
};

}  // namespace tare
