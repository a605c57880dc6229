// Before: y = Squeeze<axes = [0]>(x), at opset 11
// After:  y = Squeeze(x, [0]), at the chosen opset. Either every node is converted, or none.

#include <array>

#include "core/passes/convert/opset_raising.h"
#include "core/passes/convert/opset_upgrades.h"

namespace tare {
namespace {

constexpr Option<int64_t> opset_wanted{{.name = "version",
                                        .summary = "The opset to raise the model to",
                                        .default_value = "21",
                                        .least = 9,
                                        .most = newest_target_opset}};
constexpr std::array<PassOption, 1> opset_options{opset_wanted};

void run_opset(const PassContext& context) {
  raise_opset(context, context.options[opset_wanted]);
}

}  // namespace

extern const Pass opset_pass{
    .name = "opset",
    .summary = "Raise the model's opset, converting the nodes whose form changed",
    // A runtime may have another kernel for the newer version of an operator.
    .fidelity = Fidelity::rounding,
    .run = run_opset,
    .options = opset_options,
    .may_grow = true,
    .keeps_structure = true,
};

}  // namespace tare
