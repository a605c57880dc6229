// What int8, int4 and fit share. Left to itself, such a pass gives each weight its usual scheme,
// and runs no model. The search in core/pipeline first asks it for a survey of what else each
// weight could get, measures, and then hands it a plan.
#pragma once

#include "core/measure/activations.h"
#include "core/passes/precision/rounding.h"

namespace tare {

struct Offer {
  Scheme scheme;
  /// What it adds to the file, as the encoder counts it.
  int64_t growth = 0;
};

struct WeightOffers {
  WeightRole role;
  /// See SchemeChooser.
  std::vector<Offer> ladder;
  size_t usual = 0;
  std::vector<Offer> fast;
};

struct PrecisionSurvey {
  SchemeRules rules;
  std::vector<WeightOffers> weights;
};

struct PrecisionPlan {
  struct Entry {
    Scheme scheme;
    /// Without it, the weight is rounded with no data.
    std::optional<RoundedWeight> rounded;
  };

  /// A weight that is not listed gets its usual scheme.
  std::map<ValueId, Entry> weights;
  ValueRanges ranges;
};

void quantize_weights(const PassContext& context, const SchemeRules& rules);

}  // namespace tare
