// Runs models on one set of samples. The original is run once in each mode, and what it gave is
// kept on disk, so that any number of results can be held against it.
#pragma once

#include <functional>
#include <optional>

#include "core/measure/decoder.h"
#include "core/measure/inputs/held_out.h"
#include "core/runtime/worker_backend.h"

namespace tare {

/// What every command that runs a model takes.
struct TrialOptions {
  InputOptions inputs;
  /// An ONNX Runtime library, in place of the one that comes with Tare.
  std::filesystem::path runtime;
  /// The worker, if null.
  Backend* backend = nullptr;
  /// Once it returns true, the runs end as by a cancel. It is called from the working thread.
  std::function<bool()> skipped;
};

/// Which of the given samples judge a result. If some have served to calibrate it, its error on
/// those would flatter it; see held_out.h.
enum class SampleUse : uint8_t { all, held_out_for_error, held_out_only };

struct RunMeasures {
  double load_seconds = 0;
  /// For one sample.
  double run_seconds = 0;
  uint64_t peak_bytes = 0;
  /// For a decoder with a cache: one more token after that sample.
  std::optional<double> token_seconds;
};

struct SampleRun : RunResult {
  /// For a decoder with a cache: the logits of the next step, which judge that cache.
  TensorPtr next_logits;
};

struct Recording {
  /// One for each sample.
  std::vector<SampleRun> runs;
  RunMeasures measures;
};

struct RunPlan {
  SessionOptions session;
  /// Fits a sample to a result that takes more inputs than the original.
  std::function<NamedArrays(NamedArrays)> adapt_inputs;
  /// Runs of the same samples. What each of their taps kept is imposed at the tap of that number.
  const Recording* imposed = nullptr;
  /// Only this sample.
  std::optional<size_t> sample;
  bool wants_outputs = true;
  /// Repeats short runs, for a time that is not the first run's.
  bool is_timed = false;
};

class Trial {
 public:
  /// Reads the given inputs, and throws an Error if they do not fit.
  Trial(Snapshot original, const TrialOptions& options, Progress& progress,
        SampleUse use = SampleUse::all);

  /// Settles the samples by running the original, at other sizes if it refuses the first. Throws
  /// LoadRejected, or the first ModelRejected if none will do.
  Recording start(const RunPlan& plan, bool wants_own_text);

  using Visit = std::function<void(size_t sample, const SampleRun&)>;
  /// Hands over each sample's run as soon as it is done, and keeps none.
  RunMeasures run(const Snapshot& model, const RunPlan& plan, const Visit& visit);
  Recording record(const Snapshot& model, const RunPlan& plan);

  const std::vector<Sample>& samples() const { return samples_; }
  bool has_given_inputs() const { return !given_.empty(); }
  /// The first this many samples. Those after them repeat them, on other branches.
  size_t given_count() const { return given_.size(); }
  /// If so, it is the last sample.
  bool has_own_text() const { return has_own_text_; }
  /// Beside a decoder's own text, random ids only show whether anything is broken.
  bool counts_for_error(size_t sample) const {
    if (use_ == SampleUse::held_out_for_error && !given_.empty())
      return is_held_out(sample % given_.size(), given_.size());
    return !has_own_text_ || sample + 1 == samples_.size();
  }
  const InputSizes& sizes() const { return sizes_; }
  const Decoder* decoder() const { return decoder_ ? &*decoder_ : nullptr; }
  Backend& backend() { return backend_; }
  Progress& progress() { return progress_; }

 private:
  std::vector<Run> runs_for(std::span<const size_t> samples, const RunPlan& plan) const;
  void add_next_steps(Session& session, const RunPlan& plan, std::span<const size_t> samples,
                      std::vector<SampleRun>& done);
  double best_seconds(Session& session, NamedArrays inputs, const RunPlan& plan);
  void drop_refused_samples(const RunPlan& plan);
  void add_own_text(const RunPlan& plan, Recording& recording);

  Snapshot original_;
  Progress& progress_;
  WorkerBackend worker_;
  Backend& backend_;
  SampleUse use_;
  std::vector<Sample> given_;
  InputSizes sizes_;
  size_t least_generated_;
  std::optional<Decoder> decoder_;
  std::vector<Sample> samples_;
  bool has_own_text_ = false;
  /// For each sample, how many tokens the original takes in the next step, once that is known.
  std::vector<std::optional<int64_t>> next_tokens_;
};

}  // namespace tare
