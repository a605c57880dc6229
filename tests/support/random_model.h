#pragma once

#include <cstdint>
#include <string>

namespace tare::testing {

/// A model that runs, as text for parse(): nested branches and loops that reuse each other's names,
/// a function, repeated and transposed weights, dead nodes, and computed shapes.
std::string random_model_text(uint32_t seed);

/// The same, with traps on which a rewrite goes wrong if it believes too much: stale declared
/// shapes, empty parts, computed zeros, integers that wrap, a function of several types, flat rows
/// and quantized operators. Its inputs are float[n,32] x, bool flag, int64[1] seed, and `samples`,
/// which is declared as a float without dimensions.
std::string random_model_with_traps(uint32_t seed);

}  // namespace tare::testing
