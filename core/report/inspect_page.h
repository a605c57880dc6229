// The inspect report as one HTML page that loads nothing else, to attach to a bug report.
#pragma once

#include <string>

#include "core/commands/optimize.h"
#include "core/report/inspect_report.h"

namespace tare {

/// Names reach the page only as data, never as markup. It holds no weights.
/// With `optimized`, it also tells what was made of the model, and with which precisions.
std::string to_html(const commands::InspectResult& report,
                    const commands::OptimizeResult* optimized = nullptr);

}  // namespace tare
