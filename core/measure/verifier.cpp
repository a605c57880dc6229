#include "core/measure/verifier.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/measure/evidence.h"
#include "core/measure/half_overflow.h"

namespace tare {
namespace {

void require_outputs(const Model& model, const std::map<std::string, Measure>& measures) {
  for (const auto& [name, measure] : measures) {
    const auto is_named = [&](const ValueInfo& output) {
      return model.value(output.value).name == name;
    };
    if (std::ranges::none_of(*model.graph(main_graph).outputs, is_named))
      fail<UsageError>("a measure was chosen for \"{}\", which is no output of the model", name);
  }
}

}  // namespace

std::string describe_difference(const OutputComparison& output, std::optional<double> max_error) {
  if (!output.mismatch.empty()) return fmt::format("\"{}\": {}", output.name, output.mismatch);
  if (output.new_nans > 0) {
    return fmt::format("\"{}\" has {}", output.name,
                       counted(output.new_nans, "new NaN or infinity", "new NaNs or infinities"));
  }
  if (max_error && output.error > max_error) {
    return fmt::format("\"{}\" has an error of {:.3g}, and {:g} is allowed", output.name,
                       output.error.value_or(0), *max_error);
  }
  return fmt::format("\"{}\" is off by up to {:.3g}", output.name, output.max_absolute);
}

Verifier::Verifier(Snapshot original, ResultToVerify result, const VerifyOptions& options,
                   Progress& progress)
    : original_(std::move(original)),
      result_(std::move(result)),
      options_(options),
      progress_(progress),
      trial_(original_, options, progress, result_.sample_use) {
  require_outputs(*original_, options.measures);
  if (options.tolerance) {
    found_.tolerance = {.share = *options.tolerance, .least_scale = 1};
  } else if (!result_.max_error) {
    found_.tolerance = {.share = result_.is_exact ? 0 : computes_in_half(*original_) ? 1e-2 : 1e-4};
  }
  found_.max_error = options.max_error || options.tolerance ? options.max_error : result_.max_error;
}

Verification Verifier::compare() && {
  attempt([this] { judge(); });
  if (found_.verdict == Verification::Verdict::different) attempt([this] { trace(); });
  if (result_was_tried_) return std::move(found_);
  return std::move(*this).load();
}

/// Where outputs cannot be compared, the result must still get as far as the original does.
Verification Verifier::load() && {
  for (const bool optimizing : {false, true}) {
    if (found_.verdict == Verification::Verdict::different) break;
    attempt([&] {
      require_that_result_runs(optimizing);
      if (found_.verdict == Verification::Verdict::different) trace();
    });
  }
  return std::move(found_);
}

void Verifier::attempt(const std::function<void()>& check) {
  try {
    check();
  } catch (const Cancelled&) {
    progress_.check();
    doubt("verification was skipped");
  } catch (const Error& error) {
    doubt(error.what());
  }
}

const Pairing& Verifier::pairing() {
  return pairing_ ? *pairing_ : pairing_.emplace(original_, result_.model, progress_);
}

RunPlan Verifier::plan_for(const Snapshot& model, bool optimizing) const {
  const Snapshot& made = model == result_.written ? result_.model : model;
  return {{.optimizing = optimizing, .seeds = matching_seeds(original_, made, progress_)},
          result_.adapt_inputs};
}

/// Passes add no branches, but another file may have any.
std::string Verifier::why_new_branches_never_ran() {
  if (!result_.steps.empty() || result_.adapt_inputs) return "";
  RunPlan plan = plan_for(result_.model, false);
  plan.session.taps = coverage_taps(*result_.model);
  if (plan.session.taps.empty()) return "";
  const Recording recording = trial_.record(result_.model, plan);
  std::optional<Pairing> backward;
  const auto pairs = [&]() -> const Pairing& {
    return backward ? *backward : backward.emplace(result_.model, original_, progress_, true);
  };
  return why_changes_never_ran(*result_.model, idle_graphs(plan.session.taps, recording.runs),
                               pairs, progress_);
}

SampleRun Verifier::without_other_outputs(SampleRun run) const {
  std::erase_if(run.outputs,
                [&](const auto& output) { return result_.other_outputs.contains(output.first); });
  return run;
}

void Verifier::take_largest_error() {
  for (const auto* list : {&found_.outputs, &found_.before_choices}) {
    for (const OutputComparison& output : *list) {
      // Labels that shifted are reported, but what counts is the error before them.
      if (output.measure != Measure::labels || found_.before_choices.empty())
        found_.error = std::max(found_.error, output.error);
    }
  }
}

double Verifier::error_of(const Snapshot& candidate) {
  result_.model = candidate;
  pairing_.reset();
  found_ = {.max_error = found_.max_error};
  judge_error();
  if (!optimized_ && !plain_) throw ModelRejected(found_.reason);
  take_largest_error();
  const bool is_broken =
      found_.verdict == Verification::Verdict::different && !(found_.error > found_.max_error);
  return is_broken ? INFINITY : found_.error.value_or(0);
}

void Verifier::judge() {
  found_.tolerance ? judge_elements() : judge_error();
  take_largest_error();
  if (found_.verdict == Verification::Verdict::different || !found_.result) return;
  if (options_.by_node) {
    refusal_.optimizing = optimized_.has_value();
    rank_causes(sample_of_most_error_);
  }
  const Recording& covered = found_.tolerance || !optimized_ ? plain_.value() : *optimized_;
  doubt(lack_of_evidence(
      *original_, trial_.samples(), covered.runs, idle_graphs(coverage_, covered.runs),
      [this]() -> const Pairing& { return pairing(); }, progress_));
  if (found_.reason.empty()) doubt(why_new_branches_never_ran());
  if (found_.reason.empty()) found_.verdict = Verification::Verdict::passed;
}

/// The first run of the original, which settles the samples and shows which branches they take.
bool Verifier::run_original(bool optimizing) {
  progress_.begin("Running the original");
  coverage_ = coverage_taps(*original_);
  // Two files may be far apart, and then the error is wanted as well as a verdict.
  const bool wants_error = found_.max_error || (result_.steps.empty() && !result_.is_exact &&
                                                &original_->origin() != &result_.model->origin());
  try {
    reference(optimizing) = trial_.start(
        {.session = {.optimizing = optimizing, .taps = coverage_}, .is_timed = optimizing},
        wants_error);
  } catch (const LoadRejected& rejection) {
    doubt(fmt::format("the original does not load in ONNX Runtime: {}", rejection.what()));
    return false;
  } catch (const ModelRejected& rejection) {
    doubt(fmt::format("the original does not run in ONNX Runtime on {}: {}",
                      trial_.has_given_inputs() ? "these inputs" : "generated inputs",
                      rejection.what()));
    return false;
  }
  using Inputs = Verification::Inputs;
  found_.inputs = trial_.has_given_inputs() ? Inputs::given
                  : trial_.has_own_text()   ? Inputs::own_text
                                            : Inputs::generated;
  found_.sizes =
      trial_.has_own_text() ? sizes_of(*original_, trial_.samples().back()) : trial_.sizes();
  found_.runs = trial_.samples().size();
  for (size_t sample = 0; result_.sample_use != SampleUse::all && sample < found_.runs; ++sample)
    found_.held_out_runs += trial_.counts_for_error(sample) ? 1 : 0;
  found_.original = reference(optimizing)->measures;
  return true;
}

void Verifier::require_that_result_runs(bool optimizing) {
  progress_.begin("Loading the result");
  const auto fault_of = [&](const Snapshot& model, RunPlan plan) {
    plan.wants_outputs = false;
    return fault_in([&] { trial_.run(model, plan, [](size_t, const SampleRun&) {}); });
  };
  const Score score{fault_of(to_run(), plan_for(to_run(), optimizing))};
  if (score.fault && !fault_of(original_, {{.optimizing = optimizing}})) accept(score, optimizing);
}

bool Verifier::accept(const Score& score, bool optimizing) {
  if (score.fault) {
    refuse(fmt::format("the original {}, but the result does not: {}",
                       found_.original ? "runs" : "loads", *score.fault),
           optimizing, &score);
    return false;
  }
  const auto wrong = std::ranges::find(score.outputs, false, &OutputComparison::close);
  if (wrong != score.outputs.end())
    refuse(describe_difference(*wrong, found_.max_error), optimizing, &score);
  return wrong == score.outputs.end();
}

void Verifier::refuse(const std::string& reason, bool optimizing, const Score* score) {
  found_.verdict = Verification::Verdict::different;
  const bool is_only_then = optimizing && (found_.tolerance || !found_.original);
  found_.reason = (is_only_then ? "with ONNX Runtime's optimizations on, " : "") + reason;
  refusal_ = {optimizing, score == nullptr || !score->fault,
              score != nullptr ? score->worst_sample : 0};
}

void Verifier::doubt(const std::string& reason) {
  if (found_.reason.empty()) found_.reason = reason;
}

void Verifier::trace() {
  const auto [optimizing, result_runs, sample, is_traced] = refusal_;
  if (is_traced) return;
  progress_.begin("Finding where the outputs diverge");
  const auto is_right = [&](const auto& step) {
    if (!result_runs) {
      RunPlan plan = plan_for(step.second, optimizing);
      plan.wants_outputs = false;
      return !fault_in([&] { trial_.run(step.second, plan, [](size_t, const SampleRun&) {}); });
    }
    const Score score = found_.tolerance ? score_elements(step.second, optimizing, sample)
                                         : score_error(step.second, optimizing, sample);
    return !score.fault && std::ranges::all_of(score.outputs, &OutputComparison::close);
  };
  if (!result_.steps.empty()) {
    // The last is known to be wrong.
    found_.first_pass =
        std::ranges::partition_point(result_.steps.begin(), result_.steps.end() - 1, is_right)
            ->first;
  }
  if (result_runs) rank_causes(sample);
}

void Verifier::rank_causes(std::optional<size_t> sample) {
  progress_.begin("Finding where the error arises");
  RunPlan plan = plan_for(result_.model, refusal_.optimizing);
  plan.sample = sample;
  std::vector<Cause> causes;
  // Two files may use one name for values that have nothing in common.
  fault_in([&] {
    const Snapshot opened =
        pairing().is_recorded() ? result_.model : with_float_checkpoints(result_.model);
    causes = opened == result_.model ? find_causes(trial_, original_, opened, pairing(), plan)
                                     : find_causes(trial_, original_, opened,
                                                   Pairing(original_, opened, progress_), plan);
  });
  const double float_rounding = result_.is_exact && !refusal_.optimizing ? 0 : 1e-11;
  std::erase_if(causes, [&](const Cause& cause) { return cause.error <= float_rounding; });
  if (!causes.empty() && found_.verdict == Verification::Verdict::different)
    found_.first_value = causes[0].value;
  std::ranges::stable_sort(causes, std::greater(), &Cause::error);
  found_.causes = std::move(causes);
}

}  // namespace tare
