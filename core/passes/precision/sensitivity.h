// Tells learned weights, which bear rounding, from floats that lose their meaning by it: filter
// banks, windows, angles and tables of ids. They are known by where their numbers go, so the search
// starts at each operator that needs every digit and runs against the flow:
//
//   x ── MatMul ── Relu ── MatMul ── Add ── Log        `bank` and `guard` are sensitive,
//          w                bank     guard             and so is all from their product on
//
// It ends at a product with a weight, which it includes, and at a normalization.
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
  /// Whether a computed value needs every digit too. One that is only compared does not.
  bool needs_digits(ValueId value) const;

 private:
  std::vector<uint16_t> needs_;
};

/// By value index, these weights and what takes its size from them: all that is computed from
/// them, up to a normalization or a bounded function such as Tanh.
std::vector<bool> sized_by(const DataFlow& flow, const std::vector<ValueId>& weights,
                           Progress& progress);

}  // namespace tare
