// The inspect report as one HTML page that loads nothing else, to attach to a bug report.
#pragma once

#include <string>

#include "core/report/inspect_report.h"

namespace tare {

/// Names reach the page only as data, never as markup. It holds no weights.
std::string to_html(const commands::InspectResult& report);

}  // namespace tare
