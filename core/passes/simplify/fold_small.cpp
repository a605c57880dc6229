// Before: a window's mask, built by forty nodes from a few lists of indices
// After:  the mask as one constant, which is larger than those were

#include "core/passes/simplify/folding.h"

namespace tare {
namespace {

void run_fold_small(const PassContext& context) {
  if (context.spare_bytes > 0 && !context.pricing_only)
    fold_constants(context, context.spare_bytes);
}

}  // namespace

extern const Pass fold_small_pass{
    .name = "fold-small",
    .summary = "Store small computed constants, for up to 1% of the file, out of other savings",
    .fidelity = Fidelity::rounding,
    .run = run_fold_small,
};

}  // namespace tare
