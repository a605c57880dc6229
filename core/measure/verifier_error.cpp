// Holds a lossy result to the original by the error of each output.

#include <algorithm>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/ir/replacements.h"
#include "core/measure/choices.h"
#include "core/measure/half_overflow.h"
#include "core/measure/verifier.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr Tolerance any_distance{.slack = INFINITY};

bool has_other_labels(const OutputComparison& output) {
  return output.measure == Measure::labels && output.error > 0;
}

uint64_t length_of(const NamedArrays& outputs, const std::string& name) {
  const TensorPtr tensor = array_named(outputs, name);
  return tensor ? tensor->count() : 0;
}

}  // namespace

void Verifier::judge_error() {
  if (!optimized_ && !plain_ && !run_original(true)) {
    found_.reason.clear();
    if (!run_original(false)) return;
  }
  const bool optimizing = optimized_.has_value();
  progress_.begin("Running the result");
  Score score = score_error(to_run(), optimizing);
  result_was_tried_ = true;
  if (!score.fault) {
    found_.result = score.measures;
    sample_of_most_error_ = score.worst_sample;
    const auto may_follow_from_choice = [](const OutputComparison& output) {
      return output.new_nans == 0 && (!output.close || has_other_labels(output));
    };
    if (std::ranges::any_of(score.outputs, may_follow_from_choice))
      impose_choices(score, optimizing);
    found_.outputs = score.outputs;
  }
  Score all = score;
  std::ranges::copy(found_.before_choices, std::back_inserter(all.outputs));
  if (!accept(all, optimizing)) return;
  if (optimizing) found_.optimized_difference = largest_difference(score.outputs);
  for (const OutputComparison& output : score.outputs) {
    if (!has_other_labels(output) || !found_.before_choices.empty()) continue;
    // No operator that Tare knows chose them, so there are no values before them to go by.
    doubt(fmt::format(
        "in \"{}\", {:.3g}% of the labels differ, and only your own evaluation can judge that",
        output.name, 100 * output.error.value_or(0)));
  }
  refuse_half_overflow();
}

Verifier::Score Verifier::score_error(const Snapshot& model, bool optimizing,
                                      std::optional<size_t> sample) {
  const Recording& expected = reference(optimizing).value();
  Score score;
  ElementTally elements;
  ErrorTally errors(*original_, options_.measures, trial_.decoder());
  ErrorTally seen_errors(*original_, options_.measures, trial_.decoder());
  std::map<std::string, std::pair<uint64_t, uint64_t>> lengths;
  double worst = 0;
  RunPlan plan = plan_for(model, optimizing);
  plan.sample = sample;
  plan.is_timed = !sample && optimizing && result_.sample_use != SampleUse::held_out_only;
  const auto add = [&](size_t index, const SampleRun& done) {
    const SampleRun run = without_other_outputs(done);
    ElementTally own;
    own.add(
        expected.runs[index].outputs, run.outputs, [](const auto&) { return any_distance; },
        progress_);
    double badness = 0;
    if (sample || trial_.counts_for_error(index)) {
      badness = errors.add(expected.runs[index], run, progress_);
    } else if (trial_.has_given_inputs()) {
      badness = seen_errors.add(expected.runs[index], run, progress_);
    }
    for (OutputComparison& output : own.outputs) {
      const TensorPtr ours = array_named(expected.runs[index].outputs, output.name);
      const TensorPtr theirs = array_named(run.outputs, output.name);
      // Strings that differ are labels that differ.
      if (ours && theirs && ours->type == theirs->type && ours->dims == theirs->dims)
        output.mismatch.clear();
      output.close = output.mismatch.empty() && output.new_nans == 0;
      if (!output.close) badness = INFINITY;
      lengths[output.name].first += length_of(expected.runs[index].outputs, output.name);
      lengths[output.name].second += length_of(run.outputs, output.name);
      elements[output.name].merge(output);
    }
    if (badness > worst) std::tie(worst, score.worst_sample) = std::pair(badness, index);
  };
  score.fault = fault_in([&] { score.measures = trial_.run(model, plan, add); });
  score.outputs = std::move(elements.outputs);
  for (OutputComparison& output : score.outputs) {
    errors.report(output);
    // Holding samples out must not hide what is wrong on the others.
    if (seen_errors.error_of(output.name) > std::max(found_.max_error, output.error))
      seen_errors.report(output);
    if (output.measure != Measure::labels && output.error > found_.max_error) output.close = false;
    if (!output.mismatch.empty()) output.length_change = lengths[output.name];
  }
  return score;
}

void Verifier::impose_choices(Score& score, bool optimizing) {
  if (original_->functions().empty() || !result_.inline_calls)
    return impose_choices(score, optimizing, original_, result_.model, pairing());
  const Snapshot original = result_.inline_calls(original_, progress_);
  const Snapshot result = result_.inline_calls(result_.model, progress_);
  impose_choices(score, optimizing, original, result, Pairing(original, result, progress_, true));
}

void Verifier::impose_choices(Score& score, bool optimizing, const Snapshot& original,
                              const Snapshot& result, const Pairing& pairs) {
  const Choices choices = find_choices(pairs, progress_);
  const auto forget_lengths = [&] {
    for (OutputComparison& output : score.outputs) output.length_change.reset();
  };
  if (choices.empty()) return forget_lengths();
  progress_.begin("Running both with the original's choices");
  const Recording expected =
      trial_.record(original, {{.optimizing = optimizing,
                                .taps = choices.in_original,
                                .seeds = matching_seeds(original_, original, progress_)}});
  RunPlan plan = plan_for(result, optimizing);
  plan.session.taps = choices.in_result;
  plan.imposed = &expected;

  ElementTally elements;
  ErrorTally errors(*original_, options_.measures, trial_.decoder());
  ChoiceMeters before_choices(choices);
  const std::vector<ErrorMeter>& meters = before_choices.meters;
  ElementTally before;
  const auto name_of = [&](size_t tap) {
    return original->value(choices.in_original[tap].value).name;
  };
  const auto add = [&](size_t index, const SampleRun& done) {
    const SampleRun run = without_other_outputs(done);
    elements.add(
        expected.runs[index].outputs, run.outputs, [](const auto&) { return any_distance; },
        progress_);
    if (trial_.counts_for_error(index)) errors.add(expected.runs[index], run, progress_);
    before_choices.add(expected.runs[index], run, progress_);
  };
  if (fault_in([&] { trial_.run(result, plan, add); })) return forget_lengths();

  for (size_t tap = 0; tap < meters.size(); ++tap) {
    if (meters[tap].error() > before[name_of(tap)].error) meters[tap].report(before[name_of(tap)]);
  }
  std::erase_if(before.outputs, [](const OutputComparison& value) { return !value.error; });
  if (before.outputs.empty()) return forget_lengths();
  for (OutputComparison& value : before.outputs) value.close = value.error <= found_.max_error;
  std::ranges::stable_sort(before.outputs, std::greater(), &OutputComparison::error);
  found_.before_choices = std::move(before.outputs);
  for (OutputComparison& output : score.outputs) {
    OutputComparison imposed = elements[output.name];
    errors.report(imposed);
    imposed.new_nans += output.new_nans;
    imposed.close =
        imposed.mismatch.empty() && imposed.new_nans == 0 && imposed.error <= found_.max_error;
    imposed.length_change = output.length_change;
    // How many labels shifted is worth knowing, though it refuses nothing.
    if (imposed.measure == Measure::labels && imposed.close) imposed.error = output.error;
    output = imposed;
  }
}

void Verifier::refuse_half_overflow() {
  if (computes_in_half(*original_) || !computes_in_half(*result_.model)) return;
  progress_.begin("Looking for values beyond float16");
  const std::optional<HalfOverflow> overflow = find_half_overflow(
      trial_, original_, result_.model, [this]() -> const Pairing& { return pairing(); },
      plan_for(result_.model, false));
  if (!overflow) return;
  const std::string name = node_label(*result_.model, overflow->node);
  refuse(fmt::format("\"{}\" reaches {}, which is infinity in float16; keep that node in float32",
                     name,
                     overflow->size > largest_half ? fmt::format("{:.3g}", overflow->size)
                                                   : "more than 65504"),
         false);
  refusal_.is_traced = true;
  if (!pairing().is_recorded()) return;
  for (const NodeId node : editable_nodes(*original_)) {
    const Successors became = follow_replacements(*result_.model, {{node}});
    if (std::ranges::count(became.nodes, overflow->node) > 0)
      found_.causes.push_back(
          {node, node_label(*original_, node), original_->node(node).op_type, "", 1});
  }
}

}  // namespace tare
