#pragma once

#include <string>
#include <vector>

#include "core/analysis/size/duplicates_across.h"

namespace tare {

struct DuplicatesReport {
  std::vector<Snapshot> models;
  std::vector<DuplicatesAcross> groups;
};

std::string to_text(const DuplicatesReport& report);
std::string to_json(const DuplicatesReport& report);

}  // namespace tare
