// What is in a model and why it is so large, for people and for scripts.
#pragma once

#include <string>

#include "core/pipeline/findings.h"

namespace tare {

struct InspectReport {
  SizeReport size;
  CostEstimate cost;
  /// After all findings are fixed.
  CostEstimate cost_after;
};

InspectReport inspect(const Snapshot& model, const InputSizes& sizes, Progress& progress);

std::string to_text(const InspectReport& report);
std::string to_json(const InspectReport& report);

}  // namespace tare
