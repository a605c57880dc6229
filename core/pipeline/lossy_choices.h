// What the lossy presets would make of a model's size. They are no findings: they change the
// outputs, and only a run can say by how much.
#pragma once

#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct LossyChoice {
  std::string_view preset;
  /// An estimate: it folds no small constants, and no measured error has changed its forms.
  uint64_t file_bytes = 0;
  /// It saves most of what its number of bits promises.
  bool is_advised = false;
};

/// Lists the presets that leave less than `fixed_bytes`, the size without waste. Reads no large
/// weight for the lossy passes.
std::vector<LossyChoice> price_lossy_presets(const Snapshot& model, uint64_t fixed_bytes,
                                             Progress& progress);

}  // namespace tare
