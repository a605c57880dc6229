// Gives each weight the precision that the budget search has chosen for it; see
// core/pipeline/precision_search.h.
#include "core/passes/precision/quantizing.h"

namespace tare {
namespace {

constexpr std::array<PassOption, 1> fit_options{keep_option};

void run_fit(const PassContext& context) {
  quantize_weights(context, {.bits = 4, .offers_narrower = true});
}

}  // namespace

extern const Pass fit_pass{
    .name = "fit",
    .summary = "Give each weight 4, 8, 16 or all its bits, to fit a size or an error",
    .fidelity = Fidelity::lossy,
    .run = run_fit,
    .options = fit_options,
    .may_grow = true,
    .stage = Stage::precision,
    .max_error = 0.01,
    .takes_precision_plan = true,
};

}  // namespace tare
