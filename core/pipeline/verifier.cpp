#include "core/pipeline/verifier.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/pipeline/half_probes.h"
#include "core/runtime/sample_inputs.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"
#include "core/tensor/statistics.h"

namespace tare {
namespace {

constexpr std::string_view when_optimizing = "with ONNX Runtime's optimizations on, ";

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

double rounding_share(const Model& original) {
  return computes_in_half(original) ? 1e-2 : 1e-4;
}

/// Several lossy passes are allowed what the coarsest of them is.
double least_cosine_after(std::span<const Step> steps) {
  double least = steps.empty() ? Pass().least_cosine : 1;
  for (const Step& step : steps) {
    if (step.pass != nullptr && step.pass->fidelity == Fidelity::lossy)
      least = std::min(least, step.pass->least_cosine);
  }
  return least;
}

Tolerance tolerance_for(const Model& original, const ResultToVerify& result,
                        const VerifyOptions& options) {
  if (options.tolerance) return {.share = *options.tolerance, .least_scale = 1};
  if (result.fidelity == Fidelity::lossy) return {.least_cosine = least_cosine_after(result.steps)};
  return {.share = result.fidelity == Fidelity::exact ? 0 : rounding_share(original)};
}

std::string describe_difference(const OutputComparison& output, const Tolerance& tolerance) {
  if (!output.mismatch.empty()) return fmt::format("\"{}\": {}", output.name, output.mismatch);
  if (output.new_nans > 0) {
    return fmt::format("\"{}\" has {}", output.name,
                       counted(output.new_nans, "new NaN or infinity", "new NaNs or infinities"));
  }
  if (tolerance.least_cosine > 0) {
    return fmt::format("\"{}\" has a cosine similarity of {:.4f}, and {} is asked for", output.name,
                       output.cosine, tolerance.least_cosine);
  }
  return fmt::format("\"{}\" is off by up to {:.3g}", output.name, output.max_absolute);
}

}  // namespace

Verifier::Verifier(Snapshot original, ResultToVerify result, const VerifyOptions& options,
                   Progress& progress)
    : original_(std::move(original)),
      result_(std::move(result)),
      progress_(progress),
      given_(options.inputs),
      chosen_(fit_given_inputs(*original_, given_)),
      found_{.tolerance = tolerance_for(*original_, result_, options)},
      trial_(options, found_.tolerance, progress) {
  chosen_.insert(options.sizes.begin(), options.sizes.end());
}

Verification Verifier::compare() && {
  attempt(&Verifier::compare_both_ways);
  if (result_was_tried_) return std::move(found_);
  return std::move(*this).load();
}

/// Where outputs cannot be compared, the result must still get as far as the original does.
Verification Verifier::load() && {
  if (!found_.original) trial_.set_feeds({});
  for (const bool optimizing : {false, true}) {
    if (found_.verdict == Verification::Verdict::different) break;
    trial_.set_optimizing(optimizing);
    attempt(&Verifier::require_that_result_runs);
  }
  return std::move(found_);
}

void Verifier::attempt(void (Verifier::*check)()) {
  try {
    (this->*check)();
  } catch (const Cancelled&) {
    progress_.check();
    if (found_.reason.empty()) found_.reason = "verification was skipped";
  } catch (const Error& error) {
    if (found_.reason.empty()) found_.reason = error.what();
  }
}

void Verifier::compare_both_ways() {
  if (!run_original()) return;
  progress_.begin("Running the result");
  RunResult outputs;
  if (!run_result(outputs)) return trace(false);
  found_.result = outputs.measures;
  if (!matches(outputs, found_.outputs)) return trace(true);
  if (overflows_half()) return;
  std::vector<OutputComparison> optimized;
  if (matches_when_optimized(optimized)) pass_unless_in_doubt(optimized);
}

bool Verifier::run_original() {
  progress_.begin("Running the original");
  std::string first_rejection;
  for (const InputSizes& sizes : sizes_to_try(*original_, chosen_)) {
    try {
      trial_.set_feeds(sample_feeds(*original_, sizes, given_));
      reference_.plain = trial_.run(original_, true);
    } catch (const LoadRejected& rejection) {
      found_.reason =
          fmt::format("the original does not load in ONNX Runtime: {}", rejection.what());
      return false;
    } catch (const ModelRejected& rejection) {
      if (first_rejection.empty()) first_rejection = rejection.what();
      continue;
    }
    found_.sizes = sizes;
    found_.runs = reference_.plain.outputs.size();
    found_.original = reference_.plain.measures;
    found_.reason = why_reference_is_no_evidence();
    return found_.reason.empty();
  }
  found_.reason =
      fmt::format("the original does not run in ONNX Runtime on {}: {}",
                  given_.empty() ? "generated inputs" : "these inputs", first_rejection);
  return false;
}

std::string Verifier::why_reference_is_no_evidence() const {
  if (!reference_.plain.unrepeatable_output.empty()) {
    return fmt::format(
        "the original differs from itself from run to run in \"{}\", as with random operators",
        reference_.plain.unrepeatable_output);
  }
  for (const NamedArrays& outputs : reference_.plain.outputs) {
    for (const auto& [name, tensor] : outputs) {
      if (tensor->count() > 0 &&
          (!is_floating(tensor->type) || statistics_of(*tensor, progress_).nans < tensor->count()))
        return "";
    }
  }
  return "on these inputs the original gives nothing but NaNs or empty outputs";
}

/// False if it fails. That is a difference, unless the original fails in the same setting.
bool Verifier::run_result(RunResult& outputs) {
  const bool twice = !trial_.optimizing();
  const std::optional<std::string> fault = Trial::fault_in([&] {
    outputs =
        result_.file.empty() ? trial_.run(result_.model, twice) : trial_.run(result_.file, twice);
  });
  if (!fault) return true;
  const bool original_ran =
      trial_.optimizing() ? reference_.optimized.has_value() : found_.original.has_value();
  if (original_ran || !Trial::fault_in([&] { trial_.run(original_); })) {
    refuse(fmt::format("the original {}, but the result does not: {}",
                       found_.original ? "runs" : "loads", *fault));
  }
  return false;
}

bool Verifier::matches(const RunResult& outputs, std::vector<OutputComparison>& comparisons) {
  comparisons = trial_.compare(reference_, outputs);
  const auto wrong = std::ranges::find(comparisons, false, &OutputComparison::close);
  if (wrong == comparisons.end()) return true;
  refuse(describe_difference(*wrong, found_.tolerance));
  return false;
}

/// Users run with optimizations on. The runtime then believes declared shapes, fuses nodes and
/// picks other kernels, and so may break a model that is right as it stands.
bool Verifier::matches_when_optimized(std::vector<OutputComparison>& comparisons) {
  progress_.begin("Running both with the runtime's optimizations");
  trial_.set_optimizing(true);
  // Even an exact pass changes what the runtime fuses and pre-packs, and with that the rounding.
  Tolerance tolerance = found_.tolerance;
  tolerance.share = std::max(tolerance.share, rounding_share(*original_));
  trial_.set_tolerance(tolerance);

  // An original that fails here leaves the plain run as the only reference.
  Trial::fault_in([&] { reference_.optimized = trial_.run(original_); });
  RunResult outputs;
  const bool runs = run_result(outputs);
  result_was_tried_ = true;
  if (runs && !matches(outputs, comparisons)) found_.outputs = comparisons;
  if (found_.verdict == Verification::Verdict::different) {
    trace(runs);
    return false;
  }
  if (runs) found_.optimized_difference = largest_difference(comparisons);
  return true;
}

bool Verifier::overflows_half() {
  if (result_.fidelity != Fidelity::lossy || computes_in_half(*original_) ||
      !computes_in_half(*result_.model))
    return false;
  const HalfProbes probes = half_probes(result_.model, progress_);
  const RunResult sizes = probes.nodes.empty() ? RunResult{} : trial_.run(probes.model);
  for (size_t probe = 0; probe < probes.nodes.size(); ++probe) {
    for (const NamedArrays& outputs : sizes.outputs) {
      const double size = read_numbers(*outputs.at(probe).second).at(0);
      if (size <= largest_half) continue;
      refuse(fmt::format(
          "\"{}\" reaches {:.3g}, which is infinity in float16; keep that node in float32",
          probes.nodes[probe], size));
      return true;
    }
  }
  return false;
}

void Verifier::require_that_result_runs() {
  progress_.begin("Loading the result");
  RunResult outputs;
  run_result(outputs);
  if (found_.verdict == Verification::Verdict::different) trace(false);
}

/// A lossy model may pick another token or class without being broken, and so may one whose
/// original does when it is optimized.
void Verifier::pass_unless_in_doubt(const std::vector<OutputComparison>& optimized) {
  const auto doubt = [&](const std::vector<OutputComparison>& outputs, std::string_view when) {
    for (const OutputComparison& output : outputs) {
      if (output.mismatch.empty() || !found_.reason.empty()) continue;
      found_.reason = fmt::format("{}in \"{}\", {}, and only your own evaluation can judge that",
                                  when, output.name, output.mismatch);
    }
  };
  doubt(found_.outputs, "");
  doubt(optimized, when_optimizing);
  if (found_.reason.empty()) found_.verdict = Verification::Verdict::passed;
}

void Verifier::refuse(const std::string& reason) {
  found_.verdict = Verification::Verdict::different;
  found_.reason = fmt::format("{}{}", trial_.optimizing() ? when_optimizing : "", reason);
}

void Verifier::trace(bool result_runs) {
  progress_.begin("Finding where the outputs diverge");
  const std::span<const Step> steps = result_.steps;
  const auto culprit = std::ranges::partition_point(steps, [&](const Step& step) {
    return result_runs ? !trial_.differs(reference_, step.model)
                       : !Trial::fault_in([&] { trial_.run(step.model); });
  });
  if (culprit == steps.end()) {
    if (steps.empty() && result_runs)
      found_.first_value = trial_.first_diverging_value(original_, result_.model);
    return;
  }
  if (culprit->pass != nullptr) found_.first_pass = culprit->pass->name;
  if (result_runs) {
    found_.first_value = trial_.first_diverging_value(
        culprit == steps.begin() ? original_ : culprit[-1].model, culprit->model);
  }
}

}  // namespace tare
