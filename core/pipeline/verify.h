// Checks a result by running it beside the original, one model at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/cost/input_sizes.h"
#include "core/pipeline/history.h"
#include "core/runtime/backend.h"
#include "core/runtime/comparison.h"

namespace tare {

struct VerifyOptions {
  /// Inputs to use; samples are made for the others.
  NamedArrays inputs;
  InputSizes sizes;
  /// Replaces the tolerance that follows from the fidelity.
  std::optional<double> tolerance;
  /// The worker, if null.
  Backend* backend = nullptr;
  /// Once it returns true, the result is "not verified". It is called from the working thread.
  std::function<bool()> skipped;
};

struct Verification {
  enum class Verdict : uint8_t { passed, different, not_verified };

  Verdict verdict = Verdict::not_verified;
  /// Why it is not verified, or what differs: a clause without a full stop.
  std::string reason;
  Tolerance tolerance;
  /// The sizes of the inputs, and how many sets of them were run.
  InputSizes sizes;
  size_t runs = 0;
  /// Each with its worst figures over all runs. They are with the runtime's optimizations off,
  /// unless the outputs differ only with them on.
  std::vector<OutputComparison> outputs;
  /// The largest absolute difference with them on, if that was compared and is no fault.
  std::optional<double> optimized_difference;
  std::optional<RunMeasures> original;
  std::optional<RunMeasures> result;
  /// For a difference, where it could be traced: the first pass after which outputs differ, and
  /// the first value, in running order, that does.
  std::string first_pass;
  std::string first_value;

  /// If edits by hand kept the model from passing: the verdict on the passes between those edits.
  struct PassesAlone {
    Verdict verdict = Verdict::not_verified;
    std::string reason;
  };
  std::optional<PassesAlone> passes_alone;

  /// A difference that the user made by hand is reported, but does not stop a save.
  Verdict verdict_for_saving() const { return passes_alone ? passes_alone->verdict : verdict; }
};

/// "passed", "different", "not verified".
std::string_view verdict_name(Verification::Verdict verdict);
/// A few sentences that give the verdict and its reason.
std::string summarize(const Verification& verification);

/// The loosest fidelity among the passes that changed something.
Fidelity fidelity_of(const Outcome& outcome);

/// Throws only if the given inputs do not fit, or on a cancel; all else is in the verdict.
Verification verify(const Snapshot& original, const Snapshot& result, Fidelity fidelity,
                    const VerifyOptions& options, Progress& progress);
/// The same for what optimize() made of `original`, which lets it name the pass at fault.
Verification verify(const Snapshot& original, const Outcome& outcome, const VerifyOptions& options,
                    Progress& progress);
/// The same for the whole way from the model as it was opened, with the tolerance of all its
/// passes. `file` holds the history's model, if that is written already.
Verification verify(const History& history, const VerifyOptions& options, Progress& progress,
                    const std::filesystem::path& file = {});

}  // namespace tare
