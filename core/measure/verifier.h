// The runs behind one verdict. A result is held to the original in one of two ways:
//
//   by element   exact and rounding results, with the runtime's optimizations off and then on
//   by error     lossy results, with them on, as users run
//
// Then the pass must have evidence, and a difference is traced to its pass and its nodes.
#pragma once

#include <set>

#include "core/measure/output_tally.h"
#include "core/measure/verification.h"

namespace tare {

struct ResultToVerify {
  Snapshot model;
  /// The same as it was written and read again, if it was. That is what is loaded and run.
  Snapshot written;
  /// What its passes promise: the same bits, an error below a bound, or else rounding.
  bool is_exact = false;
  std::optional<double> max_error;
  /// The model after each pass or edit that led to it, if that is known. An edit has no name.
  std::vector<std::pair<std::string, Snapshot>> steps;
  /// For a result that joins several models: see RunPlan, and the outputs that are not the
  /// original's.
  std::function<NamedArrays(NamedArrays)> adapt_inputs;
  std::set<std::string> other_outputs;
  /// Replaces calls by their functions' bodies, where taps can impose values.
  std::function<Snapshot(const Snapshot&, Progress&)> inline_calls;
  SampleUse sample_use = SampleUse::all;
};

class Verifier {
 public:
  /// Throws if the options do not fit the original.
  Verifier(Snapshot original, ResultToVerify result, const VerifyOptions& options,
           Progress& progress);

  Verification compare() &&;
  /// "Different" if only the original loads. Otherwise "not verified", which has a reason only if
  /// the runtime could not be asked.
  Verification load() &&;
  /// For a search among lossy results: the error of one, against runs of the original that all
  /// share. Infinite if it is wrong in another way. Throws if the original does not run.
  double error_of(const Snapshot& candidate);

 private:
  /// How one model did in one mode.
  struct Score {
    /// Why it does not load or run.
    std::optional<std::string> fault;
    std::vector<OutputComparison> outputs;
    RunMeasures measures;
    size_t worst_sample = 0;
  };

  /// Turns a failure that is not the result's fault into the reason for "not verified".
  void attempt(const std::function<void()>& check);
  const Pairing& pairing();
  const Snapshot& to_run() const { return result_.written ? result_.written : result_.model; }
  /// For the result, or for a step on the way to it.
  RunPlan plan_for(const Snapshot& model, bool optimizing) const;
  std::string why_new_branches_never_ran();
  SampleRun without_other_outputs(SampleRun run) const;
  std::optional<Recording>& reference(bool optimizing) { return optimizing ? optimized_ : plain_; }

  void judge();
  void take_largest_error();
  bool run_original(bool optimizing);
  void require_that_result_runs(bool optimizing);
  void refuse(const std::string& reason, bool optimizing, const Score* score = nullptr);
  void doubt(const std::string& reason);
  /// Refuses unless the model ran and every output is close.
  bool accept(const Score& score, bool optimizing);

  // In verifier_elements.cpp.
  void judge_elements();
  void measure_noise_floor();
  Score score_elements(const Snapshot& model, bool optimizing, std::optional<size_t> sample = {});
  bool original_repeats();

  // In verifier_error.cpp.
  void judge_error();
  Score score_error(const Snapshot& model, bool optimizing, std::optional<size_t> sample = {});
  void impose_choices(Score& score, bool optimizing);
  void impose_choices(Score& score, bool optimizing, const Snapshot& original,
                      const Snapshot& result, const Pairing& pairs);
  void refuse_half_overflow();

  void trace();
  void rank_causes(std::optional<size_t> sample);

  Snapshot original_;
  ResultToVerify result_;
  const VerifyOptions& options_;
  Progress& progress_;
  Trial trial_;
  Verification found_;
  std::optional<Pairing> pairing_;
  std::vector<Tap> coverage_;
  std::optional<Recording> plain_;
  std::optional<Recording> optimized_;
  /// By output: what the runtime's optimizations do to the original.
  std::map<std::string, OutputComparison> noise_floor_;
  /// The result has been run in every mode that counts, or the original fails where it did.
  bool result_was_tried_ = false;
  size_t sample_of_most_error_ = 0;

  struct Refusal {
    bool optimizing = true;
    bool result_runs = true;
    size_t sample = 0;
    /// The reason names the node already.
    bool is_traced = false;
  } refusal_;
};

/// "\"y\" is off by up to 0.3", for one that is not close.
std::string describe_difference(const OutputComparison& output, std::optional<double> max_error);

}  // namespace tare
