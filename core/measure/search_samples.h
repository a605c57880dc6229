// The samples that a search for precisions may look at. No verification takes its error on them.
#pragma once

#include "core/measure/verification.h"

namespace tare {

struct SearchSamples {
  Verification::Inputs origin = Verification::Inputs::generated;
  std::vector<Sample> samples;

  /// Generated inputs may choose forms and bits, but never set ranges or drive rounding.
  bool is_real() const { return origin != Verification::Inputs::generated; }
};

struct SearchNeeds {
  /// Whether a verification follows, which needs some of the given samples for itself.
  bool holds_out = true;
  /// How many tokens a decoder should write if nothing is given. It may write somewhat more or
  /// less.
  int64_t own_tokens = 0;
};

/// Throws ModelRejected if the model runs on none.
SearchSamples search_samples(const Snapshot& model, const InputOptions& inputs, SearchNeeds needs,
                             Backend& backend, Progress& progress);

}  // namespace tare
