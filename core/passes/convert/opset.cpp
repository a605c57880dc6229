// Before: y = Squeeze<axes = [0]>(x), at opset 11
// After:  y = Squeeze(x, [0]), at opset 13, or the reverse. Either every node is converted, or
// none.

#include <array>

#include "core/ir/queries.h"
#include "core/passes/convert/opset_lowering.h"
#include "core/passes/convert/opset_raising.h"

namespace tare {
namespace {

constexpr std::array<PassOption, 1> opset_options{opset_wanted};

void run_opset(const PassContext& context) {
  const int64_t wanted = context.options[opset_wanted];
  if (opset_version(context.model, main_graph) > wanted) return lower_opset(context, wanted);
  raise_opset(context, wanted);
}

}  // namespace

extern const Pass opset_pass{
    .name = "opset",
    .summary = "Raise or lower the model's opset, converting the nodes whose form changed",
    // A runtime may have another kernel for the newer version of an operator.
    .fidelity = Fidelity::rounding,
    .run = run_opset,
    .options = opset_options,
    .may_grow = true,
    .keeps_structure = true,
};

}  // namespace tare
