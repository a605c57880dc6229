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
  /// Without verification, and before the last passes tidy up.
  uint64_t file_bytes = 0;
  /// It saves most of what its number of bits promises.
  bool is_advised = false;
};

/// `model` has had its waste removed. Lists the presets that save anything, and reads no weight.
std::vector<LossyChoice> price_lossy_presets(const Snapshot& model, Progress& progress);

}  // namespace tare
