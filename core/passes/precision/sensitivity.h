// Finds the floats that must not be rounded. Learned weights tolerate rounding; filter banks,
// windows, angles and tables of ids do not. They are recognized by where their values go. The
// search starts at each operator that needs full precision, such as Log, Sin or a Cast to an
// integer, and runs backward:
//
//   x ── MatMul ── Relu ── MatMul ── Add ── Log        `bank` and `guard` are sensitive, and so is
//          w                bank     guard             every value from that MatMul on; `w` is not
//
// It stops at a normalization, and at a product with a weight, which it still marks.
#pragma once

#include "core/passes/precision/data_flow.h"
#include "core/rewrite/pass.h"

namespace tare {

/// Its answers stay valid while the pass edits the model.
class Sensitivity {
 public:
  Sensitivity(const DataFlow& flow, const PassContext& context);
  explicit Sensitivity(const PassContext& context)
      : Sensitivity(DataFlow(context.model, context.progress), context) {}

  /// Why a weight must not be rounded, or null.
  const char* reason(ValueId weight) const;
  /// Whether a computed value must stay in float32 too. One that is only compared need not.
  bool needs_digits(ValueId value) const;

 private:
  std::vector<uint16_t> needs_;
};

/// Marks, by value index, these weights and every value whose magnitude depends on them: all that
/// is computed from them, up to a normalization or a bounded function such as Tanh. If the weights
/// overflow float16, those values may too.
std::vector<bool> sized_by(const DataFlow& flow, const std::vector<ValueId>& weights,
                           Progress& progress);

}  // namespace tare
