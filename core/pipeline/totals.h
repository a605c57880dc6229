// The figures by which a model is compared before and after.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/io/write/write_plan.h"

namespace tare {

struct Totals {
  /// Data files included.
  uint64_t file_bytes = 0;
  /// What the stored weights take once loaded.
  uint64_t weight_bytes = 0;
  /// The part of the weights that a runtime may compute at load and then hold as well.
  uint64_t rebuilt_bytes = 0;
  size_t nodes = 0;
  size_t weights = 0;
};

/// The totals of a model, with the size that saving it by this plan gives.
Totals measure(const WritePlan& plan);

}  // namespace tare
