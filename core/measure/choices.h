// Where a model chooses by its data: which boxes pass a threshold, how long a sound lasts, which
// token is next. After a small change of precision a few such choices flip, and from there on the
// outputs no longer line up. So the error is taken at the values before each choice, and behind it
// with the original's choice imposed.
//
//   scores --> Greater --> Compress --> boxes
//          ^ measured, then replaced by the original's scores
#pragma once

#include "core/measure/error_meter.h"
#include "core/measure/pairing.h"
#include "core/measure/trial.h"

namespace tare {

struct Choices {
  /// The same places in both models.
  std::vector<Tap> in_original;
  std::vector<Tap> in_result;
  /// For each: whether the choice picks the best of its values, which may then be scores.
  std::vector<bool> picks_best;

  bool empty() const { return in_original.empty(); }
};

/// The error of the values before each choice, over all samples.
class ChoiceMeters {
 public:
  explicit ChoiceMeters(const Choices& choices);

  /// The first taps of both runs are the choices'.
  void add(const RunResult& reference, const RunResult& found, Progress& progress);

  /// One for each tap.
  std::vector<ErrorMeter> meters;

 private:
  const Choices& choices_;
};

/// Those that a change reaches, and that decide a length or lead straight to an output.
Choices find_choices(const Pairing& pairing, Progress& progress);

}  // namespace tare
