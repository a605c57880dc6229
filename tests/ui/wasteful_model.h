#pragma once

#include <string_view>

namespace tare::ui {

/// Two pairs of equal weights, of 16,384 and 256 bytes, and a node that nothing reads.
inline constexpr std::string_view wasteful_model = R"(
  g (float[1,64] x) => (float[1,64] y)
  <float[64,64] w1 = {1}, float[64,64] w2 = {1}, float[64] b1 = {2}, float[64] b2 = {2}> {
    [first] t = MatMul(x, w1)
    [shift] u = Add(t, b1)
    [second] v = MatMul(u, w2)
    [last] y = Add(v, b2)
    [dead] unused = Relu(x)
  })";

}  // namespace tare::ui
