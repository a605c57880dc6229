#include "core/pipeline/verify.h"

#include <algorithm>

#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify_shapes.h"

namespace tare {
namespace {

using Verdict = Verification::Verdict;

Snapshot with_calls_inlined(const Snapshot& model, Progress& progress) {
  return optimize(model, {{&find_pass("inline")}}, "inlined.onnx", progress).model;
}

/// The names and types of what a caller must feed.
std::vector<std::string> required_inputs(const Model& model) {
  std::vector<std::string> inputs;
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    const Value& value = model.value(input.value);
    if (!value.is_initializer()) inputs.push_back(value.name + " " + describe(*input.type));
  }
  return inputs;
}

bool edits_changed_inputs(const History& history) {
  const Model* before = history.opened().get();
  for (const Step& step : history.steps()) {
    if (step.pass == nullptr && required_inputs(*before) != required_inputs(*step.model))
      return true;
    before = step.model.get();
  }
  return false;
}

/// Given inputs are meant for the latest model. An earlier one that they do not fit gets samples.
VerifyOptions options_for_earlier(const Model& model, VerifyOptions options, Progress& progress) {
  try {
    read_samples(model, options.inputs, progress);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    options.inputs = {};
  }
  return options;
}

Verifier verifier_of(const History& history, const Snapshot& written, const VerifyOptions& options,
                     Progress& progress) {
  ResultToVerify result = result_to_verify(history);
  result.written = written;
  return {history.opened(), std::move(result), options, progress};
}

Verification compare_ends(const History& history, const Snapshot& written,
                          const VerifyOptions& options, Progress& progress) {
  const auto compare = [&](const History& part, const VerifyOptions& own, bool is_last) {
    return verifier_of(part, is_last ? written : nullptr, own, progress).compare();
  };
  return verify_across_shapes(history, options, compare, progress);
}

}  // namespace

Verification verify(const History& history, const VerifyOptions& options, Progress& progress,
                    const Snapshot& written) {
  if (!history.has_edits()) return compare_ends(history, written, options, progress);
  Verification whole =
      edits_changed_inputs(history)
          ? Verification{.reason =
                             "an edit by hand changed the inputs, so the model cannot be "
                             "compared with the file as it was opened"}
          : compare_ends(history, written, options, progress);
  if (whole.verdict == Verdict::passed) return whole;

  // An edit may be meant to change the outputs. It must not stop the model from loading, and must
  // not hide a pass that is wrong.
  VerifyOptions no_inputs = options;
  no_inputs.inputs = {};
  Verification loading = verifier_of(history, written, no_inputs, progress).load();
  if (loading.verdict == Verdict::different) return loading;
  std::string doubt = loading.reason;
  for (const History& passes : history.between_edits()) {
    Verification part =
        passes.model() == history.model()
            ? compare_ends(passes, written, options, progress)
            : compare_ends(passes, {}, options_for_earlier(*passes.opened(), options, progress),
                           progress);
    if (part.verdict == Verdict::different) return part;
    if (doubt.empty()) doubt = part.reason;
  }
  whole.passes_alone = {doubt.empty() ? Verdict::passed : Verdict::not_verified, doubt};
  whole.first_pass.clear();
  return whole;
}

ResultToVerify result_to_verify(const History& history) {
  ResultToVerify result{.model = history.model(),
                        .is_exact = history.fidelity() == Fidelity::exact,
                        .inline_calls = with_calls_inlined};
  for (const Step& step : history.steps()) {
    result.steps.emplace_back(step.pass != nullptr ? step.pass->name : "", step.model);
    if (step.holds_out) result.sample_use = SampleUse::held_out_for_error;
    if (step.pass == nullptr || step.pass->fidelity != Fidelity::lossy) continue;
    result.max_error =
        std::max(result.max_error.value_or(0), step.max_error.value_or(step.pass->max_error));
  }
  return result;
}

Fidelity fidelity_of(const Outcome& outcome) {
  return History().after(outcome).fidelity();
}

Verification verify(const Snapshot& original, const Snapshot& result, Fidelity fidelity,
                    const VerifyOptions& options, Progress& progress) {
  ResultToVerify unknown{
      .model = result, .is_exact = fidelity == Fidelity::exact, .inline_calls = with_calls_inlined};
  if (fidelity == Fidelity::lossy) unknown.max_error = Pass().max_error;
  return Verifier(original, unknown, options, progress).compare();
}

Verification verify(const Snapshot& original, const Outcome& outcome, const VerifyOptions& options,
                    Progress& progress) {
  return verify(History(original).after(outcome), options, progress);
}

}  // namespace tare
