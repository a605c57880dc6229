// The outcome of an optimization, for people and for scripts.
#pragma once

#include <string>
#include <vector>

#include "core/pipeline/verify.h"

namespace tare {

struct OptimizeReport {
  const Outcome& outcome;
  bool dry_run = false;
  /// The save's notes, or the plan's.
  std::vector<std::string> notes;
  std::optional<Verification> verification;
  /// Why the command failed although it has a result, or "". Only the JSON has it.
  std::string failure;
};

std::string to_text(const OptimizeReport& report);
std::string to_json(const OptimizeReport& report);

}  // namespace tare
