#pragma once

#include <string>

#include "core/analysis/diff/diff.h"

namespace tare {

struct DiffReport {
  const Model& left;
  const Model& right;
  ModelDiff diff;
};

std::string to_text(const DiffReport& report);
std::string to_json(const DiffReport& report);

}  // namespace tare
