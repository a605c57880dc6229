// Before: y = Squeeze<axes = [0]>(x), at opset 11
// After:  y = Squeeze(x, [0]), at the chosen opset. Either every node is converted, or none.

#include <array>

#include "core/transforms/opset_raising.h"
#include "core/transforms/opset_upgrades.h"

namespace tare {
namespace {

constexpr std::array<PassOption, 1> opset_options{{
    {.name = "version",
     .summary = "The opset to raise the model to",
     .kind = PassOption::Kind::integer,
     .default_value = "21",
     .least = 9,
     .most = newest_target_opset},
}};

void run_opset(const PassContext& context) {
  raise_opset(context, std::stoll(context.options.at("version")));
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
};

}  // namespace tare
