#include "core/measure/verification.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>

#include "core/base/text.h"

namespace tare {
namespace {

using Verdict = Verification::Verdict;

std::string summarize_error(const Verification& verification) {
  constexpr std::array inputs{"generated inputs", "the model's own text", "the given inputs"};
  std::string text =
      fmt::format("Verified as lossy: the error is {:.2g} on {}{}", verification.error.value_or(0),
                  inputs[static_cast<size_t>(verification.inputs)],
                  verification.held_out_runs > 0 ? " that were held out" : "");
  const double bound = verification.max_error.value_or(0);
  text += std::isfinite(bound) ? fmt::format(", and {:g} is allowed.", bound) : ".";
  if (!verification.before_choices.empty())
    text += " Some of its choices differ, so that is with the original's imposed.";
  for (const OutputComparison& output : verification.outputs) {
    if (!output.length_change) continue;
    const auto [before, after] = *output.length_change;
    return text + fmt::format(" \"{}\" has {} for the original's {}.", output.name,
                              counted(after, "element"), format_count(before));
  }
  return text;
}

std::string summarize_pass(const Verification& verification) {
  if (!verification.tolerance) return summarize_error(verification);
  const double largest = largest_difference(verification.outputs);
  std::string text = largest == 0 ? "Verified: ONNX Runtime gives identical outputs."
                                  : fmt::format(
                                        "Verified: in ONNX Runtime the outputs differ by at "
                                        "most {:.2g}, which is within tolerance.",
                                        largest);
  const std::optional<double> optimized = verification.optimized_difference;
  if (!optimized) return text + " With its optimizations on, neither model runs.";
  // What the figure above already tells is not said twice.
  if (*optimized <= largest || fmt::format("{:.2g}", *optimized) == fmt::format("{:.2g}", largest))
    return text;
  return fmt::format("{} With its optimizations on, they differ by at most {:.2g}.", text,
                     *optimized);
}

std::string speed_sentence(const Verification& verification) {
  const std::optional<double> ratio = verification.time_ratio();
  if (verification.tolerance || !ratio || !verification.is_slower()) return "";
  return fmt::format(" The result is slower: it takes {:.2f} times as long as the original.",
                     *ratio);
}

std::string causes_sentence(const std::vector<Cause>& causes) {
  constexpr size_t most_named = 3;
  std::vector<std::string> names;
  for (const Cause& cause : causes) {
    if (names.size() < most_named && cause.error >= causes[0].error / 10)
      names.push_back(cause.name);
  }
  return names.empty()
             ? ""
             : fmt::format(" Most of the error arises {} \"{}\".",
                           causes[0].is_shared ? "around" : "in", fmt::join(names, "\", \""));
}

}  // namespace

std::optional<double> Verification::time_ratio() const {
  if (!original || !result || original->run_seconds <= 0) return std::nullopt;
  if (original->token_seconds && result->token_seconds)
    return *result->token_seconds / *original->token_seconds;
  return result->run_seconds / original->run_seconds;
}

bool Verification::is_slower() const {
  constexpr double least_seconds = 2e-4;
  return time_ratio() > 1.1 && result && result->run_seconds > least_seconds;
}

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array names{"passed", "different", "not verified"};
  return names[static_cast<size_t>(verdict)];
}

std::string_view inputs_name(Verification::Inputs inputs) {
  constexpr std::array names{"generated", "own text", "given"};
  return names[static_cast<size_t>(inputs)];
}

std::string summarize(const Verification& verification) {
  if (verification.verdict == Verdict::passed)
    return summarize_pass(verification) + speed_sentence(verification);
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
  if (differs && !verification.tolerance && !verification.causes.empty())
    text += causes_sentence(verification.causes);
  else if (!verification.first_value.empty())
    text += fmt::format(" The first value to diverge is \"{}\".", verification.first_value);
  if (passes && passes->verdict == Verdict::passed) {
    text += differs ? " Edits by hand cause this, and no pass does."
                    : " Between the edits by hand, no pass is at fault.";
  } else if (passes && passes->reason != verification.reason) {
    text += fmt::format(" Apart from the edits by hand, it is not verified: {}.", passes->reason);
  }
  return differs ? text : text + speed_sentence(verification);
}

}  // namespace tare
