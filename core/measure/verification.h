// What a verification is asked, and what it finds. docs/verification.md has the rules.
#pragma once

#include <map>
#include <optional>

#include "core/measure/causes.h"
#include "core/measure/comparison.h"

namespace tare {

struct VerifyOptions : TrialOptions {
  /// Holds each element to this, whatever the passes were.
  std::optional<double> tolerance;
  /// Replaces the bound of lossy passes. Between two files, it replaces the tolerance.
  std::optional<double> max_error;
  /// By output, in place of the measure that Tare would take.
  std::map<std::string, Measure> measures;
  /// Finds the causes also of a result that passes.
  bool by_node = false;
};

struct Verification {
  enum class Verdict : uint8_t { passed, different, not_verified };
  enum class Inputs : uint8_t { generated, own_text, given };

  Verdict verdict = Verdict::not_verified;
  /// Why it is not verified, or what differs: without a full stop at its end.
  std::string reason;
  /// What was asked of each element, and of each output's error. One of them at least is set.
  std::optional<Tolerance> tolerance;
  std::optional<double> max_error;
  /// The inputs on which the error was taken, their sizes, and how many sets were run.
  Inputs inputs = Inputs::generated;
  InputSizes sizes;
  size_t runs = 0;
  /// If the others served to calibrate the result: on how many of them the error was taken.
  size_t held_out_runs = 0;
  /// Errors are with the runtime's optimizations on. So are the other figures of a lossy result.
  /// Otherwise those are with them off, unless the outputs differ only with them on.
  std::vector<OutputComparison> outputs;
  /// If the result chooses otherwise than the original, the values before its choices. The outputs
  /// then have their errors with the original's choices imposed. See choices.h.
  std::vector<OutputComparison> before_choices;
  /// The largest of the errors that count.
  std::optional<double> error;
  /// The largest absolute difference with optimizations on, if that was compared and is no fault.
  std::optional<double> optimized_difference;
  std::optional<RunMeasures> original;
  std::optional<RunMeasures> result;
  /// For a difference, where it could be traced: the first pass after which outputs differ, and
  /// the first value, in running order, that does.
  std::string first_pass;
  std::string first_value;
  /// Worst first: for a difference, or if they were asked for.
  std::vector<Cause> causes;

  /// If edits by hand kept the model from passing: the verdict on the passes between those edits.
  struct PassesAlone {
    Verdict verdict = Verdict::not_verified;
    std::string reason;
  };
  std::optional<PassesAlone> passes_alone;

  /// A difference that the user made by hand is reported, but does not stop a save.
  Verdict verdict_for_saving() const { return passes_alone ? passes_alone->verdict : verdict; }
  /// The result's time over the original's: for one new token if it is a decoder with a cache.
  std::optional<double> time_ratio() const;
  /// By more than two runs of one model would differ.
  bool is_slower() const;
};

/// "passed", "different", "not verified".
std::string_view verdict_name(Verification::Verdict verdict);
/// "generated", "own text", "given".
std::string_view inputs_name(Verification::Inputs inputs);

/// A few sentences that give the verdict and its reason.
std::string summarize(const Verification& verification);

}  // namespace tare
