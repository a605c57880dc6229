// What the lossy presets would make of a model's size. They are no findings: they change the
// outputs, and only a run can say by how much.
#pragma once

#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct Pass;

struct LossyChoice {
  std::string_view preset;
  /// An estimate: it folds no small constants, and no measured error has changed its forms.
  uint64_t file_bytes = 0;
  /// It saves most of what its number of bits promises.
  bool is_advised = false;
};

/// Lossy passes, and those that tidy up after them. Not `dedup`: a price has the same stand-in for
/// every rounded weight of one shape, and it would merge them.
std::vector<const Pass*> passes_to_price(const std::vector<const Pass*>& lossy);

/// Lists the presets that leave less than `fixed_bytes`, the size without waste. Reads no large
/// weight for the lossy passes.
std::vector<LossyChoice> price_lossy_presets(const Snapshot& model, uint64_t fixed_bytes,
                                             Progress& progress);

}  // namespace tare
