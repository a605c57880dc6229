// Checking passes by running their results in the worker.
#pragma once

#include <string>
#include <string_view>

#include "core/pipeline/verify.h"
#include "tests/support/passes.h"

namespace tare::testing {

/// As run_passes(), and throws unless the result is verified to give the original's outputs.
Outcome run_verified(const Snapshot& model, std::string_view passes, Recipe recipe = {});
/// The operators of a model given as text, after these passes and verification: "Relu Add".
std::string operators_after(std::string_view passes, std::string_view text);
std::string operators(const Model& model, GraphId graph = main_graph);

}  // namespace tare::testing
