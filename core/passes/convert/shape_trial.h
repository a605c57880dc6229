// Tries a model at input sizes that its original does not take. A batch is right if each of its
// rows gives what the original gives for that row alone. For any other size, all that can be asked
// is that the model runs.
#pragma once

#include "core/measure/trial.h"

namespace tare {

/// Its sentences have no full stop. With neither, the model is shown to be right.
struct ShapeVerdict {
  /// Why the model is wrong.
  std::string fault;
  /// Why it is not shown to be right.
  std::string doubt;
  /// The largest batch whose rows were compared.
  int64_t batch = 0;
};

/// `after` is what the `shapes` pass made of `before`. Always runs on generated inputs.
ShapeVerdict try_shapes(const Snapshot& before, const Snapshot& after, TrialOptions options,
                        Progress& progress);

}  // namespace tare
