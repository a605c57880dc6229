#pragma once

#include <string>
#include <vector>

#include "core/analysis/duplicates.h"

namespace tare {

struct DuplicatesReport {
  const Model& model;
  std::vector<DuplicateGroup> groups;
};

std::string to_text(const DuplicatesReport& report);
std::string to_json(const DuplicatesReport& report);

}  // namespace tare
