// Runs snapshots on one set of inputs, and compares what they give.
#pragma once

#include <string>
#include <vector>

#include "core/pipeline/verify.h"
#include "core/runtime/worker_backend.h"

namespace tare {

class Trial {
 public:
  Trial(const VerifyOptions& options, const Tolerance& tolerance, Progress& progress)
      : options_(options), tolerance_(tolerance), progress_(progress) {}

  void set_feeds(std::vector<NamedArrays> feeds) { feeds_ = std::move(feeds); }
  /// From now on the runtime optimizes what it runs.
  void set_optimizing() { optimizing_ = true; }

  RunResult run(const std::filesystem::path& model, bool twice);
  /// Writes the model to a scratch folder, unless its own files still hold it.
  RunResult run(const Snapshot& model, bool twice = false);

  std::vector<OutputComparison> compare(const RunResult& reference, const RunResult& found) const;
  /// True also if the runtime rejects the model.
  bool differs(const RunResult& reference, const Snapshot& model);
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
