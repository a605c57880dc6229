// Holds an exact or a rounding result to the original, element by element.

#include <algorithm>
#include <cmath>

#include "core/measure/half_overflow.h"
#include "core/measure/verifier.h"

namespace tare {
namespace {

/// Two models each drift, in opposite directions at worst, and one sample of rounding noise may
/// well be half as large as the next.
constexpr double drift_factor = 4;
/// An original that the runtime alone moves by this error is no measure of anything.
constexpr double most_noise_floor = 0.25;

/// Whether a figure says how far the optimizations move this output.
bool is_bounded(const OutputComparison& drift) {
  return drift.mismatch.empty() && std::isfinite(drift.max_absolute) &&
         (drift.max_absolute == 0 || drift.measure != Measure::labels) &&
         drift.error.value_or(0) <= most_noise_floor;
}

}  // namespace

void Verifier::judge_elements() {
  if (!run_original(false)) return;
  // Users run with optimizations on. The runtime then believes declared shapes, fuses nodes and
  // picks other kernels, and so may break a model that is right as it stands.
  progress_.begin("Running the original with the runtime's optimizations");
  fault_in([&] { optimized_ = trial_.record(original_, {}); });
  measure_noise_floor();

  progress_.begin("Running the result");
  const Score plain = score_elements(to_run(), false);
  if (plain.fault) return static_cast<void>(accept(plain, false));
  found_.outputs = plain.outputs;
  found_.result = plain.measures;
  progress_.begin("Running the result with the runtime's optimizations");
  const Score optimized = score_elements(to_run(), true);
  result_was_tried_ = true;
  if (!optimized.fault) {
    if (optimized_)
      std::tie(found_.original, found_.result) =
          std::pair(optimized_->measures, optimized.measures);
    for (OutputComparison& output : found_.outputs) {
      const auto other = std::ranges::find(optimized.outputs, output.name, &OutputComparison::name);
      if (other == optimized.outputs.end()) continue;
      std::tie(output.measure, output.error, output.agreement) =
          std::tie(other->measure, other->error, other->agreement);
    }
  }

  if (!accept(plain, false)) {
    if (original_repeats()) return;
    found_.verdict = Verification::Verdict::not_verified;
    found_.reason = "the original differs from itself from run to run";
    return;
  }
  // An original that fails there leaves the plain run as the only reference.
  if ((optimized_ || !optimized.fault) && !accept(optimized, true)) {
    if (!optimized.fault) found_.outputs = optimized.outputs;
    return;
  }
  if (!optimized.fault) found_.optimized_difference = largest_difference(optimized.outputs);
  for (const auto* outputs : {&plain.outputs, &optimized.outputs}) {
    for (const OutputComparison& output : *outputs) {
      if (!output.mismatch.empty())
        doubt(fmt::format("in \"{}\", {}, and only your own evaluation can judge that", output.name,
                          output.mismatch));
    }
  }
  if (result_.max_error) refuse_half_overflow();
}

void Verifier::measure_noise_floor() {
  if (!optimized_ || !plain_) return;
  ElementTally drifts;
  for (size_t sample = 0; sample < plain_->runs.size(); ++sample) {
    drifts.add(
        plain_->runs[sample].outputs, optimized_->runs[sample].outputs,
        [](const auto&) { return Tolerance(); }, progress_);
  }
  for (OutputComparison& drift : drifts.outputs) {
    const TensorPtr first = array_named(plain_->runs[0].outputs, drift.name);
    if (first && holds_labels(first->type)) drift.measure = Measure::labels;
    // For a small angle, this is noise power over signal power.
    drift.error = 2 * (1 - drift.cosine);
    noise_floor_[drift.name] = drift;
  }
}

Verifier::Score Verifier::score_elements(const Snapshot& model, bool optimizing,
                                         std::optional<size_t> sample) {
  Tolerance tolerance = found_.tolerance.value_or(Tolerance());
  // Even an exact pass changes what the runtime fuses and pre-packs, and with that the rounding.
  if (optimizing)
    tolerance.share = std::max(tolerance.share, computes_in_half(*original_) ? 1e-2 : 1e-4);
  const bool allows_drift = optimizing || (!result_.is_exact && !options_.tolerance);
  const auto tolerance_of = [&](const std::string& name) {
    const OutputComparison& drift = noise_floor_[name];
    Tolerance own = tolerance;
    if (allows_drift && is_bounded(drift)) own.slack = drift_factor * drift.max_absolute;
    return own;
  };
  const Recording& same_mode = optimizing && optimized_ ? *optimized_ : plain_.value();
  const std::optional<Recording>& other_mode = &same_mode == &*plain_ ? optimized_ : plain_;

  Score score;
  ElementTally elements;
  ErrorTally errors(*original_, options_.measures, trial_.decoder());
  double worst = 0;
  double most_error = 0;
  RunPlan plan = plan_for(model, optimizing);
  plan.sample = sample;
  const auto add = [&](size_t index, const SampleRun& done) {
    const SampleRun run = without_other_outputs(done);
    ElementTally own;
    own.add(same_mode.runs[index].outputs, run.outputs, tolerance_of, progress_);
    ElementTally other;
    if (allows_drift && other_mode && !std::ranges::all_of(own.outputs, &OutputComparison::close))
      other.add(other_mode->runs[index].outputs, run.outputs, tolerance_of, progress_);
    for (OutputComparison& output : own.outputs) {
      // A result may be rid of what the optimizations do to the original, or have it built in.
      if (!output.close && !other.outputs.empty() && other[output.name].close) {
        output = other[output.name];
      } else if (!output.close && allows_drift && !is_bounded(noise_floor_[output.name]) &&
                 output.new_nans == 0) {
        output.close = true;
        output.mismatch = "the runtime's optimizations change the original too, in another way";
      }
      const double badness = output.close              ? 0
                             : output.mismatch.empty() ? output.max_absolute
                                                       : INFINITY;
      if (badness > worst) std::tie(worst, score.worst_sample) = std::pair(badness, index);
      elements[output.name].merge(output);
    }
    const bool has_error = optimizing || !optimized_;
    if (!has_error || sample || !trial_.counts_for_error(index)) return;
    const double error = errors.add(same_mode.runs[index], run, progress_);
    if (error > most_error) std::tie(most_error, sample_of_most_error_) = std::pair(error, index);
  };
  score.fault = fault_in([&] { score.measures = trial_.run(model, plan, add); });
  score.outputs = std::move(elements.outputs);
  for (OutputComparison& output : score.outputs) {
    errors.report(output);
    if (found_.max_error && output.error > found_.max_error) output.close = false;
  }
  return score;
}

/// Operators of other domains may be random, and take no seed.
bool Verifier::original_repeats() {
  progress_.begin("Running the original again");
  bool repeats = true;
  // Random numbers follow from the order of the runs, so only the first sample can run alone.
  trial_.run(original_, {.session = {.optimizing = false}, .sample = 0},
             [&](size_t, const SampleRun& run) {
               ElementTally again;
               again.add(
                   plain_.value().runs[0].outputs, run.outputs,
                   [](const auto&) { return Tolerance(); }, progress_);
               repeats = std::ranges::all_of(again.outputs, &OutputComparison::close);
             });
  return repeats;
}

}  // namespace tare
