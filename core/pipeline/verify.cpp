#include "core/pipeline/verify.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/writer.h"
#include "core/ir/queries.h"
#include "core/pipeline/half_probes.h"
#include "core/pipeline/trial.h"
#include "core/runtime/sample_inputs.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"
#include "core/tensor/statistics.h"

namespace tare {
namespace {

using Verdict = Verification::Verdict;

bool computes_in_half(const Model& model) {
  const auto is_half = [](ElementType type) {
    return type == ElementType::float16 || type == ElementType::bfloat16;
  };
  bool found = std::ranges::any_of(*model.graph(main_graph).outputs, [&](const ValueInfo& output) {
    return is_half(output.type->element);
  });
  for (const ValueId weight : weights(model)) {
    // A weight that is only stored in half precision is widened before anything is computed.
    const auto computes = [&](const Use& use) { return !model.node(use.node).is("Cast"); };
    found |= is_half(known_type(model, weight)->element) &&
             std::ranges::any_of(model.value(weight).uses, computes);
  }
  return found;
}

/// Several lossy passes are allowed what the coarsest of them is.
double least_cosine_after(std::span<const Step> steps) {
  double least = steps.empty() ? Pass().least_cosine : 1;
  for (const Step& step : steps) {
    if (step.pass->fidelity == Fidelity::lossy) least = std::min(least, step.pass->least_cosine);
  }
  return least;
}

Tolerance tolerance_for(const Model& original, Fidelity fidelity, std::span<const Step> steps,
                        const VerifyOptions& options) {
  if (options.tolerance) return {.share = *options.tolerance, .least_scale = 1};
  if (fidelity == Fidelity::lossy) return {.least_cosine = least_cosine_after(steps)};
  return {.share = fidelity == Fidelity::exact ? 0 : computes_in_half(original) ? 1e-2 : 1e-4};
}

class Verifier {
 public:
  /// `steps` lead from the original to the result, if they are known.
  Verifier(Snapshot original, Fidelity fidelity, std::span<const Step> steps,
           const VerifyOptions& options, Progress& progress)
      : original_(std::move(original)),
        steps_(steps),
        is_lossy_(fidelity == Fidelity::lossy),
        progress_(progress),
        given_(options.inputs),
        chosen_(fit_given_inputs(*original_, given_)),
        found_{.tolerance = tolerance_for(*original_, fidelity, steps, options)},
        trial_(options, found_.tolerance, progress) {
    chosen_.insert(options.sizes.begin(), options.sizes.end());
  }

  /// `files` may already hold the result.
  Verification run(const Snapshot& result, const std::filesystem::path& files = {}) && {
    try {
      if (!run_original()) return std::move(found_);
      const bool is_close = run_result(result, files);
      if (is_close && is_lossy_ && overflows_half(result)) return std::move(found_);
      if (!is_close || (is_lossy_ && !holds_when_optimized(result, files))) {
        trace(result, steps_);
      } else {
        doubt_integers();
      }
    } catch (const Cancelled&) {
      progress_.check();
      if (found_.verdict != Verdict::different) found_.reason = "verification was skipped";
    } catch (const Error& error) {
      if (found_.verdict != Verdict::different) found_.reason = error.what();
    }
    return std::move(found_);
  }

 private:
  bool run_original() {
    progress_.begin("Running the original");
    std::optional<std::string> first_rejection;
    for (const InputSizes& sizes : sizes_to_try(*original_, chosen_)) {
      try {
        trial_.set_feeds(sample_feeds(*original_, sizes, given_));
        reference_ = trial_.run(original_, true);
      } catch (const ModelRejected& rejection) {
        // The same refusal at other sizes is not about the sizes.
        if (first_rejection == rejection.what() &&
            first_rejection->find("running") == std::string::npos)
          break;
        if (!first_rejection) first_rejection = rejection.what();
        continue;
      }
      found_.sizes = sizes;
      found_.runs = reference_.outputs.size();
      found_.original = reference_.measures;
      if (!reference_.unrepeatable_output.empty()) {
        found_.reason = fmt::format(
            "the original differs from itself from run to run in \"{}\", as with random operators",
            reference_.unrepeatable_output);
      } else if (!has_evidence()) {
        found_.reason = "on these inputs the original gives nothing but NaNs or empty outputs";
      }
      return found_.reason.empty();
    }
    found_.reason =
        fmt::format("the original does not run in ONNX Runtime on {}: {}",
                    given_.empty() ? "generated inputs" : "these inputs", *first_rejection);
    return false;
  }

  bool has_evidence() const {
    return std::ranges::any_of(reference_.outputs, [&](const NamedArrays& outputs) {
      return std::ranges::any_of(outputs, [&](const auto& output) {
        const Tensor& tensor = *output.second;
        return tensor.count() > 0 && (!is_floating(tensor.type) ||
                                      statistics_of(tensor, progress_).nans < tensor.count());
      });
    });
  }

  bool run_result(const Snapshot& result, const std::filesystem::path& files) {
    progress_.begin("Running the result");
    RunResult outputs;
    try {
      outputs = files.empty() ? trial_.run(result, true) : trial_.run(files, true);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      // A result that brings down a runtime which ran the original must not be saved either.
      found_.verdict = Verdict::different;
      found_.reason = fmt::format("the original runs, but the result does not: {}", error.what());
      return false;
    }
    found_.result = outputs.measures;
    found_.outputs = trial_.compare(reference_, outputs);
    const auto wrong = std::ranges::find(found_.outputs, false, &OutputComparison::close);
    found_.verdict = wrong == found_.outputs.end() ? Verdict::passed : Verdict::different;
    if (found_.verdict == Verdict::passed) return true;
    found_.reason =
        !wrong->mismatch.empty() ? fmt::format("\"{}\": {}", wrong->name, wrong->mismatch)
        : wrong->new_nans > 0
            ? fmt::format("\"{}\" has {}", wrong->name,
                          counted(wrong->new_nans, "new NaN or infinity", "new NaNs or infinities"))
        : found_.tolerance.least_cosine > 0
            ? fmt::format("\"{}\" has a cosine similarity of {:.4f}, and {} is asked for",
                          wrong->name, wrong->cosine, found_.tolerance.least_cosine)
            : fmt::format("\"{}\" is off by up to {:.3g}", wrong->name, wrong->max_absolute);
    return false;
  }

  /// A lossy model may pick another token or class without being broken.
  void doubt_integers() {
    for (const OutputComparison& output : found_.outputs) {
      if (output.mismatch.empty()) continue;
      found_.verdict = Verdict::not_verified;
      found_.reason = fmt::format("in \"{}\", {}, and only your own evaluation can judge that",
                                  output.name, output.mismatch);
    }
  }

  bool overflows_half(const Snapshot& result) {
    if (computes_in_half(*original_) || !computes_in_half(*result)) return false;
    found_.verdict = Verdict::not_verified;
    const HalfProbes probes = half_probes(result, progress_);
    const RunResult sizes = probes.nodes.empty() ? RunResult{} : trial_.run(probes.model);
    for (size_t probe = 0; probe < probes.nodes.size(); ++probe) {
      for (const NamedArrays& outputs : sizes.outputs) {
        const double size = read_numbers(*outputs.at(probe).second).at(0);
        if (size <= largest_half) continue;
        found_.verdict = Verdict::different;
        found_.reason = fmt::format(
            "\"{}\" reaches {:.3g}, which is infinity in float16; keep that node in float32",
            probes.nodes[probe], size);
        return true;
      }
    }
    found_.verdict = Verdict::passed;
    return false;
  }

  /// A runtime's optimizer rewrites quantized and half-precision graphs heavily, and may fail on
  /// one that runs as it is.
  bool holds_when_optimized(const Snapshot& result, const std::filesystem::path& files) {
    const Verification plain = found_;
    found_.verdict = Verdict::not_verified;
    trial_.set_optimizing();
    if (!run_result(result, files) && !trial_.differs(reference_, original_)) {
      found_.reason = "with ONNX Runtime's optimizations on, " + found_.reason;
      return false;
    }
    found_ = plain;
    return true;
  }

  void trace(const Snapshot& result, std::span<const Step> steps) {
    progress_.begin("Finding where the outputs diverge");
    const auto culprit = std::ranges::partition_point(
        steps, [&](const Step& step) { return !trial_.differs(reference_, step.model); });
    if (culprit == steps.end()) {
      if (steps.empty()) found_.first_value = trial_.first_diverging_value(original_, result);
      return;
    }
    found_.first_pass = culprit->pass->name;
    found_.first_value = trial_.first_diverging_value(
        culprit == steps.begin() ? original_ : culprit[-1].model, culprit->model);
  }

  Snapshot original_;
  std::span<const Step> steps_;
  bool is_lossy_;
  Progress& progress_;
  NamedArrays given_;
  InputSizes chosen_;
  Verification found_;
  Trial trial_;
  RunResult reference_;
};

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array names{"passed", "different", "not verified"};
  return names[static_cast<size_t>(verdict)];
}

std::string summarize(const Verification& verification) {
  if (verification.verdict == Verdict::not_verified)
    return "Not verified: " + verification.reason + ".";
  if (verification.verdict == Verdict::passed) {
    double largest = 0;
    double cosine = 1;
    for (const OutputComparison& output : verification.outputs) {
      largest = std::max(largest, output.max_absolute);
      cosine = std::min(cosine, output.cosine);
    }
    if (largest == 0) return "Verified: ONNX Runtime gives identical outputs.";
    if (verification.tolerance.least_cosine > 0) {
      return fmt::format(
          "Verified as lossy: in ONNX Runtime the outputs differ by at most {:.2g}, with a cosine "
          "similarity of {:.4f}.",
          largest, cosine);
    }
    return fmt::format(
        "Verified: in ONNX Runtime the outputs differ by at most {:.2g}, which is within "
        "tolerance.",
        largest);
  }
  std::string text = "The outputs differ: " + verification.reason + ".";
  if (!verification.first_pass.empty())
    text += fmt::format(" The first pass to cause it is {}.", verification.first_pass);
  if (!verification.first_value.empty())
    text += fmt::format(" The first value to diverge is \"{}\".", verification.first_value);
  return text;
}

Fidelity fidelity_of(const Outcome& outcome) {
  Fidelity loosest = Fidelity::exact;
  for (const Step& step : outcome.steps) loosest = std::max(loosest, step.pass->fidelity);
  return loosest;
}

Verification verify(const Snapshot& original, const Snapshot& result, Fidelity fidelity,
                    const VerifyOptions& options, Progress& progress) {
  return Verifier(original, fidelity, {}, options, progress).run(result);
}

Verification verify(const Snapshot& original, const Outcome& outcome, const VerifyOptions& options,
                    Progress& progress) {
  return Verifier(original, fidelity_of(outcome), outcome.steps, options, progress)
      .run(outcome.model);
}

VerifiedSave save_verified(const Snapshot& original, const Outcome& outcome,
                           const VerifyOptions& options, Progress& progress, Overwrite overwrite) {
  const SaveRules rules(original, outcome);
  rules.check(overwrite);
  Verifier verifier(original, fidelity_of(outcome), outcome.steps, options, progress);
  StagedSave staged(outcome.plan, progress);
  VerifiedSave result{std::move(verifier).run(outcome.model, staged.staged_model())};
  rules.check(result.verification);
  result.saved = result.verification.verdict != Verdict::different;
  if (result.saved) result.notes = staged.commit(progress);
  return result;
}

}  // namespace tare
