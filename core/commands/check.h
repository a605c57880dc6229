// Will it run there? Says what a target will not take, or will hand back to the CPU.
#pragma once

#include "core/pipeline/targets/target_check.h"

namespace tare::commands {

struct CheckRequest {
  Snapshot model;
  const Target* target = &default_target();
  /// Tries passes on the model, which takes some times as long as optimizing it.
  bool finds_cures = true;
};

struct CheckResult {
  Snapshot model;
  const Target* target = nullptr;
  /// The worst first.
  std::vector<TargetFinding> findings;

  Effect worst() const { return findings.empty() ? Effect::none : findings.front().effect; }
};

CheckResult run(const CheckRequest& request, Progress& progress);

}  // namespace tare::commands
