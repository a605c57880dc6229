// Runs a merged decoder as if it were one of its two sources, so that the two can be compared.
#pragma once

#include <set>
#include <string>

#include "core/ir/model.h"
#include "core/runtime/worker_backend.h"

namespace tare {

class BranchBackend final : public Backend {
 public:
  /// `runtime` is the worker, if null. Models without the cache switch pass through unchanged.
  BranchBackend(const Model& source, const Model& other, bool with_past, Backend* runtime);

  /// Sets the switch, makes up the other branch's inputs, and leaves out its outputs.
  RunResult run(const RunRequest& request, Progress& progress) override;

 private:
  bool with_past_;
  std::set<std::string> foreign_outputs_;
  Backend* runtime_;
  WorkerBackend worker_;
};

}  // namespace tare
