#pragma once

#include <string>

#include "core/ir/model.h"

namespace tare {

struct InspectReport {
  const Model& model;
};

std::string to_text(const InspectReport& report);
std::string to_json(const InspectReport& report);

}  // namespace tare
