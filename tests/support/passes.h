// Running passes in tests.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/pipeline/optimize.h"
#include "tests/support/models.h"

namespace tare::testing {

/// Runs the passes, named as for --only. Throws if the checker accepted the model and now does not.
Outcome run_passes(const Snapshot& model, std::string_view passes, Recipe recipe = {});
/// The sketch of a model given as text, after these passes.
std::string after(std::string_view passes, std::string_view text);
/// "name: reason" for each skip, one a line.
std::string skips(const Outcome& outcome);
/// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);
/// A header for a model's text.
std::string opset(int version, int ir_version = 10);

}  // namespace tare::testing
