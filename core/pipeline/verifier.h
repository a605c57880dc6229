// The runs behind one verdict: the original and the result with the runtime's optimizations off,
// and then with them on. docs/verification.md says what each must show.
#pragma once

#include <span>

#include "core/pipeline/trial.h"

namespace tare {

struct ResultToVerify {
  Snapshot model;
  /// The model's file, if it is written already.
  std::filesystem::path file;
  Fidelity fidelity = Fidelity::exact;
  /// What led to it from the original, if that is known.
  std::span<const Step> steps;
};

class Verifier {
 public:
  /// Throws if the options' inputs do not fit the original.
  Verifier(Snapshot original, ResultToVerify result, const VerifyOptions& options,
           Progress& progress);

  Verification compare() &&;
  /// "Different" if only the original loads. Otherwise "not verified", which has a reason only if
  /// the runtime could not be asked.
  Verification load() &&;

 private:
  /// Turns a failure that is not the result's fault into the reason for "not verified".
  void attempt(void (Verifier::*check)());
  void compare_both_ways();
  bool run_original();
  std::string why_reference_is_no_evidence() const;
  bool run_result(RunResult& outputs);
  bool matches(const RunResult& outputs, std::vector<OutputComparison>& comparisons);
  bool matches_when_optimized(std::vector<OutputComparison>& comparisons);
  bool overflows_half();
  void require_that_result_runs();
  void pass_unless_in_doubt(const std::vector<OutputComparison>& optimized);
  void refuse(const std::string& reason);
  void trace(bool result_runs);

  Snapshot original_;
  ResultToVerify result_;
  Progress& progress_;
  NamedArrays given_;
  InputSizes chosen_;
  Verification found_;
  Trial trial_;
  OriginalOutputs reference_;
  /// The result has been run both ways, or the original fails where it did.
  bool result_was_tried_ = false;
};

}  // namespace tare
