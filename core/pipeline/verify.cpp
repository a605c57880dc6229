#include "core/pipeline/verify.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/ir/queries.h"
#include "core/pipeline/verifier.h"
#include "core/runtime/sample_inputs.h"

namespace tare {
namespace {

using Verdict = Verification::Verdict;

std::string summarize_pass(const Verification& verification) {
  const double largest = largest_difference(verification.outputs);
  double cosine = 1;
  for (const OutputComparison& output : verification.outputs)
    cosine = std::min(cosine, output.cosine);
  const std::string text =
      largest == 0 ? "Verified: ONNX Runtime gives identical outputs."
      : verification.tolerance.least_cosine > 0
          ? fmt::format(
                "Verified as lossy: in ONNX Runtime the outputs differ by at most {:.2g}, "
                "with a cosine similarity of {:.4f}.",
                largest, cosine)
          : fmt::format(
                "Verified: in ONNX Runtime the outputs differ by at most {:.2g}, which is "
                "within tolerance.",
                largest);
  const std::optional<double> optimized = verification.optimized_difference;
  if (!optimized) return text + " With its optimizations on, neither model runs.";
  // What the figure above already tells is not said twice.
  if (*optimized <= largest || fmt::format("{:.2g}", *optimized) == fmt::format("{:.2g}", largest))
    return text;
  return fmt::format("{} With its optimizations on, they differ by at most {:.2g}.", text,
                     *optimized);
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
VerifyOptions options_for_earlier(const Model& model, VerifyOptions options) {
  try {
    fit_given_inputs(model, options.inputs);
  } catch (const Error&) {
    options.inputs.clear();
  }
  return options;
}

Verification compare_ends(const History& history, const std::filesystem::path& file,
                          const VerifyOptions& options, Progress& progress) {
  const ResultToVerify result{history.model(), file, history.fidelity(), history.steps()};
  return Verifier(history.opened(), result, options, progress).compare();
}

/// `file` may already hold the history's model.
Verification verify_history(const History& history, const std::filesystem::path& file,
                            const VerifyOptions& options, Progress& progress) {
  if (!history.has_edits()) return compare_ends(history, file, options, progress);
  Verification whole =
      edits_changed_inputs(history)
          ? Verification{.reason =
                             "an edit by hand changed the inputs, so the model cannot be "
                             "compared with the file as it was opened"}
          : compare_ends(history, file, options, progress);
  if (whole.verdict == Verdict::passed) return whole;

  // An edit may be meant to change the outputs. It must not stop the model from loading, and must
  // not hide a pass that is wrong.
  const VerifyOptions no_inputs{.backend = options.backend, .skipped = options.skipped};
  const ResultToVerify result{history.model(), file, history.fidelity(), history.steps()};
  Verification loading = Verifier(history.opened(), result, no_inputs, progress).load();
  if (loading.verdict == Verdict::different) return loading;
  std::string doubt = loading.reason;
  for (const History& passes : history.between_edits()) {
    Verification part =
        passes.model() == history.model()
            ? compare_ends(passes, file, options, progress)
            : compare_ends(passes, {}, options_for_earlier(*passes.opened(), options), progress);
    if (part.verdict == Verdict::different) return part;
    if (doubt.empty()) doubt = part.reason;
  }
  whole.passes_alone = {doubt.empty() ? Verdict::passed : Verdict::not_verified, doubt};
  whole.first_pass.clear();
  return whole;
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array names{"passed", "different", "not verified"};
  return names[static_cast<size_t>(verdict)];
}

std::string summarize(const Verification& verification) {
  if (verification.verdict == Verdict::passed) return summarize_pass(verification);
  const bool differs = verification.verdict == Verdict::different;
  const auto& passes = verification.passes_alone;
  std::string text =
      fmt::format("{}: {}.",
                  !differs ? "Not verified"
                  : passes ? "The outputs differ from those of the file as it was opened"
                           : "The outputs differ",
                  verification.reason);
  if (!verification.first_pass.empty())
    text += fmt::format(" The first pass to cause it is {}.", verification.first_pass);
  if (!verification.first_value.empty())
    text += fmt::format(" The first value to diverge is \"{}\".", verification.first_value);
  if (passes && passes->verdict == Verdict::passed) {
    text += differs ? " Edits by hand cause this, and no pass does."
                    : " Between the edits by hand, no pass is at fault.";
  } else if (passes && passes->reason != verification.reason) {
    text += fmt::format(" Apart from the edits by hand, it is not verified: {}.", passes->reason);
  }
  return text;
}

Fidelity fidelity_of(const Outcome& outcome) {
  return History().after(outcome).fidelity();
}

Verification verify(const Snapshot& original, const Snapshot& result, Fidelity fidelity,
                    const VerifyOptions& options, Progress& progress) {
  return Verifier(original, {.model = result, .fidelity = fidelity}, options, progress).compare();
}

Verification verify(const Snapshot& original, const Outcome& outcome, const VerifyOptions& options,
                    Progress& progress) {
  return verify(History(original).after(outcome), options, progress);
}

Verification verify(const History& history, const VerifyOptions& options, Progress& progress,
                    const std::filesystem::path& file) {
  return verify_history(history, file, options, progress);
}

}  // namespace tare
