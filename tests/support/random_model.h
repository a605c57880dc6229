#pragma once

#include <cstdint>
#include <string>

namespace tare::testing {

/// A model that runs, as text for parse(): nested branches and loops that reuse each other's names,
/// a function, repeated and transposed weights, dead nodes, and computed shapes.
std::string random_model_text(uint32_t seed);

}  // namespace tare::testing
