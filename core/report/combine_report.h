// The outcome of merging or sharing, for people and for scripts.
#pragma once

#include <string>

#include "core/pipeline/combine.h"

namespace tare {

struct CombineReport {
  const Combination& combination;
  CombinedSave result;
  bool dry_run = false;
};

std::string to_text(const CombineReport& report);
std::string to_json(const CombineReport& report);

}  // namespace tare
