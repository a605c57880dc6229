// Runs snapshots on one set of inputs, and compares what they give.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/verify.h"
#include "core/runtime/worker_backend.h"

namespace tare {

/// What a result is compared with.
struct OriginalOutputs {
  /// With the runtime's optimizations off.
  RunResult plain;
  /// With them on, if it runs so.
  std::optional<RunResult> optimized;
};

class Trial {
 public:
  Trial(const VerifyOptions& options, const Tolerance& tolerance, Progress& progress)
      : options_(options), tolerance_(tolerance), progress_(progress) {}

  /// With none, models are only loaded.
  void set_feeds(std::vector<NamedArrays> feeds) { feeds_ = std::move(feeds); }
  /// Whether the runtime optimizes what it runs from now on.
  void set_optimizing(bool optimizing) { optimizing_ = optimizing; }
  bool optimizing() const { return optimizing_; }
  void set_tolerance(const Tolerance& tolerance) { tolerance_ = tolerance; }

  RunResult run(const std::filesystem::path& model, bool twice);
  /// Writes the model to a scratch folder, unless its own files still hold it.
  RunResult run(const Snapshot& model, bool twice = false);
  /// Calls one of those. Gives the reason if the runtime rejects the model, or crashes or hangs
  /// with it; any other failure is not the model's, and is thrown.
  static std::optional<std::string> fault_in(const std::function<void()>& run);

  /// With an optimized reference, an output may match either, and is allowed the difference between
  /// the two as well. Where no figure bounds that, one that matches neither is `close` but has a
  /// `mismatch`.
  std::vector<OutputComparison> compare(const OriginalOutputs& reference,
                                        const RunResult& found) const;
  /// True also if the model does not run.
  bool differs(const OriginalOutputs& reference, const Snapshot& model);
  /// The first value of the main graph that both models have and that differs; or "".
  std::string first_diverging_value(const Snapshot& reference, const Snapshot& found);

 private:
  const VerifyOptions& options_;
  Tolerance tolerance_;
  Progress& progress_;
  WorkerBackend worker_;
  std::vector<NamedArrays> feeds_;
  bool optimizing_ = false;
};

}  // namespace tare
