// Before: inputs x and w, where w has a stored value that callers may override
// After:  input x, and the constant w

#include "core/ir/queries.h"
#include "core/rewrite/pass.h"

namespace tare {
namespace {

void run_freeze(const PassContext& context) {
  const Model& model = context.model;
  std::vector<ValueInfo> inputs = *model.graph(main_graph).inputs;
  const size_t frozen = std::erase_if(inputs, [&](const ValueInfo& input) {
    if (!is_overridable(model, input.value) || context.kept(input.value)) return false;
    context.editor.record(Change::Action::changed, input.value, "is no longer an input");
    return true;
  });
  if (frozen > 0) context.editor.set_inputs(main_graph, std::move(inputs));
}

}  // namespace

extern const Pass freeze_pass{
    .name = "freeze",
    .summary = "Make constants of the weights that are also listed as inputs",
    .run = run_freeze,
    .finding =
        {"weights-as-inputs", "Weights listed as inputs",
         "Callers may override these weights, so no pass merges, fuses or quantizes them; if "
         "none does, add the freeze pass."},
    .keeps_structure = true,
};

}  // namespace tare
