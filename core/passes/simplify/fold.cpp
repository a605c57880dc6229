// Before: root = Sqrt(64.0); y = Div(x, root)
// After:  y = Div(x, 8.0)

#include "core/passes/simplify/folding.h"

namespace tare {
namespace {

void run_fold(const PassContext& context) {
  fold_constants(context, 0);
}

}  // namespace

extern const Pass fold_pass{
    .name = "fold",
    .summary = "Compute the nodes that read only constants, unless the file would grow",
    .fidelity = Fidelity::rounding,
    .run = run_fold,
    .finding = {"constant-expressions", "Constant expressions",
                "These nodes give the same result on every run, and the exporter did not compute "
                "it in advance."},
};

}  // namespace tare
