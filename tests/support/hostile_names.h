#pragma once

#include <array>
#include <string>
#include <string_view>

namespace tare::testing {

inline constexpr std::array<std::string_view, 4> hostile_names{"<b>x</b>", "=1+1", "\x1b[31mred",
                                                               "</script><img src=x>"};

/// The bytes of a model whose weights, largest first, have those names, as do its producer, an
/// open dimension, a layer and an operator.
std::string hostile_model_bytes();

}  // namespace tare::testing
