// What is learned of a model before its precisions are chosen: each weight rounded as well as the
// data allows, and how much each way of storing it would move the outputs. Learning takes minutes
// and choosing a moment, so one Study serves any number of budgets.
#pragma once

#include "core/measure/search_samples.h"
#include "core/passes/precision/quantizing.h"
#include "core/pipeline/optimize.h"

namespace tare {

struct StudiedOffer : Offer {
  /// If it was calibrated.
  std::optional<RoundedWeight> rounded;
  /// What it alone does to the outputs, once that is known.
  std::optional<double> error;
};

struct StudiedWeight {
  WeightRole role;
  std::vector<StudiedOffer> ladder;
  size_t usual = 0;
  /// Once they are measured, only the one of least error is left.
  std::vector<StudiedOffer> fast;
  /// The multiply-adds of its readers, on one sample.
  double work = 0;
};

struct Study {
  /// What it holds for: this model, and this recipe with any budget.
  Snapshot source;
  Recipe recipe;

  /// The quantizing pass, and the outcome of all before it.
  const Pass* pass = nullptr;
  Outcome base;
  SchemeRules rules;
  std::vector<StudiedWeight> weights;
  ValueRanges ranges;

  /// Nothing until the model has run.
  std::optional<Verification::Inputs> inputs;
  /// Those on which errors are measured.
  std::vector<Sample> probe_samples;
  /// Why the model could not be run, or "".
  std::string failure;
  bool is_calibrated = false;
  /// Whether every offer on the ladders has an error. After a failure, it is only the weight's own.
  bool has_errors = false;

  bool holds_for(const Snapshot& model, const Recipe& other) const;
  bool is_forced_static() const {
    return rules.activations == SchemeRules::Activations::signed_static;
  }
};

// Both of these leave the reason in the study if the model cannot be run.

/// Rounds the weights with the inputs' statistics, finds ranges, and measures the fast forms. Runs
/// nothing if none of that applies.
void calibrate(Study& study, Backend& backend, Progress& progress);
/// Gives every offer on the ladders its error.
void measure_ladders(Study& study, Backend& backend, Progress& progress);

}  // namespace tare
